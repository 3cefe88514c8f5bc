"""What libraries for Python do that their users' code does not show."""
