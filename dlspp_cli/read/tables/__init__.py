"""Tables of any format → batches: the role of each column, and the rows by batch."""
