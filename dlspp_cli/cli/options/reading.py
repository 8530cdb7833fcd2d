"""The options that say how to read the input."""

from functools import partial
from typing import Annotated, Any

import typer

from dlspp_cli.cli.options.parsers import number, one_of
from dlspp_cli.read.settings import DATE_ORDERS, DECIMAL_MARKS, SPARSE

_table = partial(typer.Option, rich_help_panel="Reading tables")
_array = partial(typer.Option, rich_help_panel="Reading arrays")

Data = Annotated[
    list[str], typer.Argument(metavar="DATA", help="One file, several files, a folder, or - for standard input.")
]
Batch = Annotated[str | None, _table(metavar="COLUMN", help="The column that names the batch, or none.")]
Time = Annotated[str | None, _table(metavar="COLUMN", help="The time column, or none.")]
Step = Annotated[str | None, _table(metavar="COLUMN", help="The recipe step column, or none.")]
Variables = Annotated[list[str] | None, _table(metavar="NAMES", help="Use only these variables (comma-separated).")]
Ignore = Annotated[list[str] | None, _table(metavar="NAMES", help="Leave out these columns.")]
ExcludeBatches = Annotated[list[str] | None, _table(metavar="NAMES", help="Leave out these batches.")]
Missing = Annotated[list[str] | None, _table(metavar="CODES", help="Codes that mean a missing value, such as -9999.")]
Encoding = Annotated[str | None, _table(metavar="NAME", help="The text encoding, such as cp1252 or gb18030.")]
Decimal = Annotated[str | None, _table(**one_of("The decimal mark, where 1,234 leaves it open", DECIMAL_MARKS))]
DateOrder = Annotated[str | None, _table(**one_of("The order of day, month and year in 01/02/03", DATE_ORDERS))]
Sheet = Annotated[str | None, _table(metavar="NAME", help="Read only this sheet of a workbook.")]
Key = Annotated[str | None, _array(metavar="NAME", help="Which array of an NPZ or MATLAB file.")]
Axes = Annotated[
    str | None,
    _array(metavar="ORDER", help="The axis order, in b (batch), v (variable), t (time).", show_default="bvt"),
]
BatchLength = Annotated[Any, _array(metavar="N", parser=number, help="Rows per batch of a stacked matrix.")]
Layout = Annotated[str | None, _table(metavar="FILE", help="A layout.toml from dlspp inspect; options override it.")]
Separator = Annotated[str | None, _table(metavar="MARK", help="What stands between the cells: a sign, tab or blanks.")]
HeaderRow = Annotated[Any, _table(metavar="N", parser=number, help="The line that names the columns, or none.")]
Tag = Annotated[
    str | None, _table(metavar="COLUMN", help="The column of a tall table that names the variable, or none.")
]
Value = Annotated[str | None, _table(metavar="COLUMN", help="The column of a tall table that holds the value.")]
TimeFormat = Annotated[str | None, _table(metavar="FORMAT", help="How the time is written, such as %M:%S.")]
Timezone = Annotated[str | None, _table(metavar="NAME", help="The zone of local times, such as Europe/Berlin.")]
Good = Annotated[
    list[str] | None, _table(metavar="CODES", help="The quality codes that mean good, or opc-da, opc-ua or all.")
]
Sparse = Annotated[str | None, _table(**one_of("What lies between the values of a rarely logged variable", SPARSE))]
BatchWhen = Annotated[str | None, _table(metavar="CONDITION", help='Cut a log into batches, as by "running > 0".')]
BatchPause = Annotated[str | None, _table(metavar="DURATION", help="Cut a log at longer pauses, such as 10min.")]
