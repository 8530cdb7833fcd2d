"""NumPy and MATLAB arrays → batches."""
