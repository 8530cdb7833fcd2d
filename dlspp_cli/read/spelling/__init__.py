"""Names, numbers, labels and times as people write them."""
