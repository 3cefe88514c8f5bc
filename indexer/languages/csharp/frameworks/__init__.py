"""What libraries for C# do that their users' code does not show."""
