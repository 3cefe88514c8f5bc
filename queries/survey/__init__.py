"""Questions about the whole graph. Unlike those about a symbol, they read all of it."""
