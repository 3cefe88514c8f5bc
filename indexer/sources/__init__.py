"""Which files are read, and how the bytes of each become its facts."""
