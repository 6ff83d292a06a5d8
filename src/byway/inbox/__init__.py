"""The use cases behind every door: file, review, execute, deliver, learn, report."""
