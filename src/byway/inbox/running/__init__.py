"""Accepting an item, carrying out its action, and undoing it."""
