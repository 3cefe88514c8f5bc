"""What libraries for TypeScript and JavaScript do that their users' code does not show."""
