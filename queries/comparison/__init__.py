"""Two versions of the repository and how their symbols differ. Breaks, doubts and tests are all found from this."""
