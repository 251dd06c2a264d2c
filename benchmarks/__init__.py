"""Lowdim beside its peers. Run `make bench`, or `make bench CASES="sammon reading"`."""
