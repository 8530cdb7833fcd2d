"""One page a file. Each is a list of blocks on the frame of `report/page.py`."""
