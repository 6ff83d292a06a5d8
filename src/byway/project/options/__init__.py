"""Every setting, one module a topic."""
