"""Numerical steps that know nothing of batches."""
