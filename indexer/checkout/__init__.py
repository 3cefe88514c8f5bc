"""A checkout as git sees it: its files, what it ignores, and its objects."""
