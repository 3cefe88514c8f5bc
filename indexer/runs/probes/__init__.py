"""Runs the user's command under a debugger, to look at one moment of it."""
