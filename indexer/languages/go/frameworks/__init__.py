"""What libraries for Go do that their users' code does not show."""
