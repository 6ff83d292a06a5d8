"""Atoms: a shortlist's ideas as Markdown files, and their items in the inbox."""
