"""Carrying out an action: file edits that can be undone, and commands."""
