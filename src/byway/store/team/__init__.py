"""A team's store and the private items on this machine, and moving between stores."""
