"""Text files: their encoding, their separator and their lines."""
