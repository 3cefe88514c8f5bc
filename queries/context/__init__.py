"""Answers as a model reads them: plain text within a budget of tokens."""
