"""Breaks of shape, which our own rules name with nothing installed."""
