"""Telling agents what became of their items."""
