"""Watches a live session: how full its context is, and what should outlast a compaction."""
