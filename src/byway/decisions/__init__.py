"""Architecture decisions. Code owns the order, checks, sums and files; people and models judge."""
