"""Tables and columns: how migrations and schema files leave them, and the queries and models that use them."""
