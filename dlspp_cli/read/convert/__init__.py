"""Cells → values, by a `Layout` alone. Files and streams share all of it."""
