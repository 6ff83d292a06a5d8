"""The `byway` command."""
