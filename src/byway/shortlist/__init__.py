"""A grounded, judged shortlist of what to do next, and a way to have one item built."""
