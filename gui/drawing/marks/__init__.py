"""What is drawn among the points, such as lines, hulls, arrows and paths."""
