"""Namespaces of strings that tie an application together, such as its URLs. Any language may offer or use a name."""
