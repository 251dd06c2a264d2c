"""Lowdim without the window."""
