"""Keeping items true to the files as branches, edits and renames go by."""
