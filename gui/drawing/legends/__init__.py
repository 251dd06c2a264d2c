"""What a legend says, and how it is laid out."""
