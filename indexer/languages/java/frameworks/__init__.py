"""What libraries for Java do that their users' code does not show."""
