"""Looking after the inbox as a whole: copying, moving, sharing and erasing it."""
