"""Where a project is, who is acting in it, its git repository and its settings."""
