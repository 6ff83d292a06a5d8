"""The terminal side of `byway decide` and `byway decisions`."""
