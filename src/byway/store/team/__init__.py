"""A team's store and the private items on this machine, seen as one."""
