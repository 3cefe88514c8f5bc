"""The places that may use what changed, and that no rule could judge."""
