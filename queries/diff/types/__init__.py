"""Breaks of type. The graph picks the files that a change could hit, and a language server judges them."""
