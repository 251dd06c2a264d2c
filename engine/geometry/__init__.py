"""Distances, neighbours, graphs, landmarks and alignment, shared among methods."""
