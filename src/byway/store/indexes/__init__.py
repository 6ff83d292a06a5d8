"""Tables derived from the items, kept in step as each is saved."""
