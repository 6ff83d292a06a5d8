"""What `byway init` writes into each host's settings, and how it is taken out again."""
