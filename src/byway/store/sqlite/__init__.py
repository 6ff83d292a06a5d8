"""The SQLite driver and its backups."""
