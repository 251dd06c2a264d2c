"""Optimisers and their compiled kernels, shared among methods."""
