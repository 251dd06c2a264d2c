"""The widgets that show scenes and graphs in the window."""
