"""C, A and d from the data."""
