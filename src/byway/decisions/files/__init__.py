"""Reads and writes the working papers, indexes and knowledge base of decisions."""
