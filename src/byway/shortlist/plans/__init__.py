"""A project's plans, and the work that they leave to a person."""
