"""Each file here has a `rows()` that measures one topic."""
