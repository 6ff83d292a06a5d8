"""Has an agent build an item in a worktree of its own, and brings the change back to it."""
