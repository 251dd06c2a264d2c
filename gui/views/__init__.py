"""Views of the workspace. None imports another."""
