"""Makes one change into a commit, apart from whatever else lies in the checkout."""
