"""One way of aligning a file: the warp of a finished batch, and beside it the tracker of a running one."""
