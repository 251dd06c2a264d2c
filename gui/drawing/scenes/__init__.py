"""A `Scene` of points and marks, and how it is made from a map and all that is on show."""
