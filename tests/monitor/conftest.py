import pytest

from tests.support import SAMPLES, result


@pytest.fixture(scope="package")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("fermenter") / "model"
    result("fit", SAMPLES / "fermenter.csv", "--missing", "-9999", "-o", path)
    return path
