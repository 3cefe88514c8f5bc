"""Other versions of the repository, resolved in memory on top of the index, which does not keep them."""
