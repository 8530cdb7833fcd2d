"""Putting batches on one time axis: finished ones whole, and running ones a row at a time."""
