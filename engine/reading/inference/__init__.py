"""Working out what a file does not say: its header, the roles of its columns, its shape."""
