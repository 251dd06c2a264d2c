"""The optimisers that several methods share, with their kernels."""
