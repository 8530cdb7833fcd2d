"""Errors and suggested commands are spelled for those who get them."""

import pytest

from dlspp_cli import DlsppError, PhaseMonitor, PhasePartitioner, read_batches, segment
from dlspp_cli.runtime import shell
from tests.support import SAMPLES, refusal

CSV = SAMPLES / "fermenter.csv"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: PhasePartitioner(min_length=0).fit(CSV), "min_length cannot be 0"),
        (lambda: PhasePartitioner(threshold=3).fit(CSV), "Add method='sliding-window'."),
        (lambda: PhasePartitioner(999).fit(CSV), "Give phases at most 160."),
        (lambda: PhasePartitioner(refine="yes").fit(CSV), "refine cannot be 'yes'"),
        (lambda: PhaseMonitor(alarm_share=5).fit(CSV), "alarm_share cannot be 5.0"),
        (lambda: read_batches(CSV, exclude_batches="F999"), "Correct exclude_batches, or the data"),
        (lambda: read_batches(CSV, date_order="month first"), "date_order cannot be 'month first'"),
        (lambda: read_batches(CSV, decimal=";"), "decimal cannot be ';'"),
        (lambda: read_batches(CSV, axes="xyz"), "axes cannot be 'xyz'"),
        (lambda: read_batches(CSV, batch=["a", "b"]), "batch cannot be ['a', 'b']"),
        (lambda: read_batches(CSV, batch_length=2.5), "batch_length cannot be 2.5"),
        (lambda: read_batches(CSV, dateorder="mdy"), "no reading option named dateorder"),
        (lambda: segment([1, 2, 3], 2, score="median"), "score cannot be 'median'"),
    ],
)
def test_python_errors_name_the_parameter(call, words):
    with pytest.raises(DlsppError) as raised:
        call()
    assert words in str(raised.value)
    assert "--" not in raised.value.cause + raised.value.remedy


def test_the_command_line_names_the_option():
    assert "--min-length cannot be 0" in refusal("partition", CSV, "-L", 0)
    assert "--date-order cannot be 'x'" in refusal("inspect", CSV, "--date-order", "x")


def test_a_choice_is_understood_in_any_letter_case(tmp_path):
    (path := tmp_path / "dates.csv").write_text("time,a\n01/02/2024 00:00,1\n01/03/2024 00:00,2\n")
    assert read_batches(path, date_order="MDY")[0].time[1] - read_batches(path, date_order="mdy")[0].time[0] == 86_400


def test_commands_are_quoted_for_the_platform(monkeypatch):
    words = ["dlspp", r"C:\data\runs.csv", "C:\\my data\\", "--ignore", 'a&b,"c,d"']
    assert shell.typed(words[3:]) == "--ignore 'a&b,\"c,d\"'"
    with monkeypatch.context() as windows:
        windows.setattr(shell.os, "name", "nt")
        typed = shell.typed(words)
    assert typed == r'dlspp C:\data\runs.csv "C:\my data\\" --ignore "a&b,""c,d"""'
