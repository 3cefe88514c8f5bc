"""What libraries for C and C++ do that their users' code does not show."""
