"""What the inbox has learned: repeats, similar items, mutes and trust."""
