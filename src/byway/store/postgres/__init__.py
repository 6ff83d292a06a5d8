"""The team store: one PostgreSQL database for any number of projects and machines."""
