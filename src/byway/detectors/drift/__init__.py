"""Drift: places where a context file says something that is no longer, or never was, true."""
