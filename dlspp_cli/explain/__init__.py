"""The strength, meaning and stability of a boundary."""
