"""Cutting a continuous log into batches."""
