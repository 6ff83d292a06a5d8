"""How the inbox is doing: analytics, metrics and health."""
