"""From recorded batches to the statistics that the costs need: align, fill, standardize, lag."""
