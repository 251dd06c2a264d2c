"""Linear algebra on plain arrays: eigenpairs, factors, principal components, classical scaling."""
