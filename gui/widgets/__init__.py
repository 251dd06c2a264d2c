"""Small parts that know nothing of maps."""
