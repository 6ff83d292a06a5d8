"""The use cases, in packages named for what a user does. Each takes a `Desk`."""
