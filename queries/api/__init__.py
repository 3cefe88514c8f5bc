"""What a change does to a library's users, who are not in the repository."""
