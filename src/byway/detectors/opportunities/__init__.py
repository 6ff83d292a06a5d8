"""Opportunities: nothing is untrue, but agents could find their way with less effort."""
