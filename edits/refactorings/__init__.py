"""Edits that the graph works out."""
