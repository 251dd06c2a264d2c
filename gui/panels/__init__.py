"""The controls beside and beneath the views."""
