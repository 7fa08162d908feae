import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public studies that the project may not ship; see docs/benchmarks.md."""
    folder = os.environ.get("MARKERSCOPE_DATA")
    if not folder:
        pytest.skip("MARKERSCOPE_DATA does not name a folder of public studies")
    return Path(folder)
