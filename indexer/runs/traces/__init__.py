"""Facts from a run: recording them, keeping them, and laying them over the graph."""
