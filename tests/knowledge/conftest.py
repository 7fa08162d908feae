import pytest

import markerscope as ms


@pytest.fixture(scope="session")
def leukemia():
    return ms.load_example("golub_train")


@pytest.fixture(scope="session")
def leukemia_analysis(leukemia):
    return ms.analyse_categories(leukemia)
