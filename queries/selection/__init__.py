"""Which tests a change needs. What cannot be accounted for widens the run."""
