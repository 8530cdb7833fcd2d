"""How phases are found. Each search is one file and one line below; this module imports nothing heavy."""

#: The module of each search. Its `search(cost, counts, min_length)` gives a partition for each count.
METHODS = {
    "bottom-up": "bottom_up",
    "top-down": "top_down",
    "sliding-window": "sliding_window",
    "exact": "exact",
}
