"""The batches that a reader can look up, and how their values fit into a page."""
