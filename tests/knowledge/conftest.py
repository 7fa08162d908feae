import pytest

import markerscope as ms


@pytest.fixture(scope="session")
def leukaemia():
    return ms.load_example("golub_train")


@pytest.fixture(scope="session")
def leukaemia_analysis(leukaemia):
    return ms.analyse_categories(leukaemia)
