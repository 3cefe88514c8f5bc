"""Breaks of contract: uses in one language of what another no longer offers."""
