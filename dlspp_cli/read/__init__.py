"""Files, streams and data in memory → batches, with a record of what was found and done."""
