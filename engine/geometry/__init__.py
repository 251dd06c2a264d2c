"""Distances, neighbours, graphs and eigenpairs, shared among methods."""
