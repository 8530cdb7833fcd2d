"""The scikit-learn face. It is imported on first use, because scikit-learn takes a second to load."""
