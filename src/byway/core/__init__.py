"""The record and its rules. Pure: no files, no processes, and the clock is passed in."""
