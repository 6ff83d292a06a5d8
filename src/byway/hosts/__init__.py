"""Coding-agent hosts. `base.Host` is what one must answer, and `table` lists them all."""
