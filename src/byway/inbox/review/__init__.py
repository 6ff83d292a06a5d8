"""Looking through items and responding to them, without running anything."""
