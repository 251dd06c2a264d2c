"""How far a map can be trusted, and which rows it misplaces."""
