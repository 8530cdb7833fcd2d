"""Which axis of an array is which."""

from collections.abc import Sequence

from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.runtime.errors import DlsppError


def cube_axes(source: str, shape: Sequence[int], names: Sequence[str] | None, settings: ReadSettings) -> str:
    """The order of a 3-D array, in the letters b, v and t."""
    if settings.axes:
        return _letters(settings.axes, "bvt", source, shape)
    if names is not None and len(names) != shape[1] and len(names) == shape[2]:
        return "btv"
    if names is None and shape[1] > shape[2] and len(settings.variables) != shape[1]:
        raise DlsppError(
            f"{source} is {shape_text(shape)}, which would be {shape[1]:,} variables but only {shape[2]:,} samples; it "
            "is probably transposed.",
            "Give --axes btv if it is batches × time × variables, or --axes bvt to confirm it as it is.",
        )
    return "bvt"


def matrix_axes(
    source: str, shapes: Sequence[Sequence[int]], names: Sequence[str] | None, settings: ReadSettings
) -> str:
    """The order, 'tv' or 'vt', of matrices that are each a batch or a stack of batches."""
    if settings.axes:
        return _letters(settings.axes.lower().replace("b", "", 1), "vt", source, shapes[0])
    rows, columns = ({shape[axis] for shape in shapes} for axis in (0, 1))
    if len(rows) > 1 and len(columns) > 1:
        raise DlsppError(
            f"The batches in {source} differ both in rows and in columns.", "Give each the same variables."
        )
    if len(rows) > 1 or len(columns) > 1:
        return "tv" if len(rows) > 1 else "vt"
    height, width = shapes[0]
    count = len(settings.variables if names is None else names)
    if count == width or (height >= width and (names is None or count != height)):
        return "tv"
    if count == height or height == 1 or len(shapes) > 1:
        return "vt"
    raise DlsppError(
        f"{source} is {shape_text(shapes[0])}, which would be {width:,} variables but only {height:,} samples; it is "
        "probably transposed.",
        "Give --axes vt if each row is a variable, or --axes tv to confirm it as it is.",
    )


def shape_text(shape: Sequence[int]) -> str:
    return " × ".join(f"{size:,}" for size in shape) or "a single number"


def _letters(axes: str, letters: str, source: str, shape: Sequence[int]) -> str:
    if sorted(axes.lower()) != sorted(letters):
        raise DlsppError(
            f"--axes does not fit {source}, which is {shape_text(shape)}.",
            f"Give each of the letters {', '.join(letters)} once, in the order of its axes (batch, variable, time).",
        )
    return axes.lower()
