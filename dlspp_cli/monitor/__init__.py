"""A model of normal batches, and the one causal path that scores files, streams and held-out batches against it."""
