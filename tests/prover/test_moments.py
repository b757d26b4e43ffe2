from pathlib import Path

import pytest

from tests.prover.tables import check, rows


@pytest.mark.parametrize("row", rows(Path(__file__).with_name("moments.txt")))
def test_claim(row):
    check(row)
