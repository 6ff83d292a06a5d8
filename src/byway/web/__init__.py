"""The web inbox and the HTTP API."""
