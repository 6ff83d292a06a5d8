"""JSON routes. Every module here that has `routes` is served and put in the OpenAPI document."""
