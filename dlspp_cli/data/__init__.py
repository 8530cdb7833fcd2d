"""The shared types: batches as recorded, aligned cubes, and partitions."""
