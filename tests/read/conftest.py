import pytest

from dlspp_cli import read_batches


@pytest.fixture
def saved(tmp_path):
    """Reads a DataFrame, text or bytes as the file log.csv."""

    def read(table, **options):
        text = table if isinstance(table, str | bytes) else table.to_csv(index=False)
        (tmp_path / "log.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_batches(tmp_path / "log.csv", **options)

    return read
