"""The small project behind `byway demo`, and what its agents noticed."""
