"""How phases are found. Each search is one file and one line below; this module imports nothing heavy."""

#: The module of each search. It has a function `search(cost, counts, min_length)` that gives a partition for each count.
METHODS = {
    "bottom-up": "bottom_up",
    "top-down": "top_down",
    "sliding-window": "sliding_window",
    "exact": "exact",
}
