"""What stays on this machine beside any store: the spool, the outbox and notices."""
