"""Split batch processes into phases, and monitor running batches."""

__version__ = "0.1.0"
