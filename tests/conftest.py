import os

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and os.environ.get("RBDLAB_SLOW") != "1":
        pytest.skip("slow: set RBDLAB_SLOW=1 to run it")
