"""What every language is built from: its spec, the roles that it may fill, and the shared part of a lowering."""
