"""From the words of a task to the code that it is about."""
