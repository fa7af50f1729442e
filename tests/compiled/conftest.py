import pytest

from rbdlab.compiled import single


@pytest.fixture(autouse=True)
def wide_batches(monkeypatch):
    """The tests' batches are small, and would otherwise never reach the wide machine code."""
    monkeypatch.setattr(single, "SMALL_BATCH", 0)
