"""The colours of all charts."""

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7f00", "#666666")
INK, GREY, RED, GREEN, ORANGE = "#1f2933", "#7b8794", "#c0392b", "#009e73", "#d55e00"


def colour(index: int, opacity: float = 1.0) -> str:
    red, green, blue = bytes.fromhex(COLOURS[index % len(COLOURS)][1:])
    return f"rgba({red},{green},{blue},{opacity})"
