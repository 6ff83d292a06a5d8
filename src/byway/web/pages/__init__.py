"""HTML routes. Every module here that has `routes` is served."""
