"""Durable storage: the database, the spool, the outbox, backups and logs."""
