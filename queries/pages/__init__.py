"""Lays an answer out as plain text within a budget of tokens."""
