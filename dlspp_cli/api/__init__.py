"""The Python interface. Each part is imported on first use, because scikit-learn takes a second to load."""
