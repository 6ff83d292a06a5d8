"""Readers for the files that people and agents keep in a repository."""
