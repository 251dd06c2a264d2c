"""The data in memory: a Dataset, its rows and labels, and the samples. Nothing about files."""
