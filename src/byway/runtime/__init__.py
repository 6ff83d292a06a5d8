"""The entrance: every door opens its desk here, and does the upkeep that is due."""
