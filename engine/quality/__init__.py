"""How far a map can be trusted, and where it lies."""
