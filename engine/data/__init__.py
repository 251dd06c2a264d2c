"""Data sets: reading them, and preparing their rows for a method."""
