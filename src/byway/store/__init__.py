"""Durable storage: the database, the spool, backups and logs."""
