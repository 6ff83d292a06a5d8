"""Reads what linters, scanners and test runners report."""
