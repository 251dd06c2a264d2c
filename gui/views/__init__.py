"""Views of the model. None imports another."""
