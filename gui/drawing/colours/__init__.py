"""From variables to each row's colour, shape and size."""
