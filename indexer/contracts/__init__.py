"""What code in different languages agrees on: schemas, tables, topics and the variables of the environment."""
