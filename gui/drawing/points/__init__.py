"""Painting points: one by one, or as a crowd."""
