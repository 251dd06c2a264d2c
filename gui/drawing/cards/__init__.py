"""Showing a row by its values and its picture: on a card, or in a list."""
