import pytest

import markerscope as ms
from markerscope.analyses import ANALYSES
from markerscope.choices import choices_of, settings_as_text, settings_from_text


@pytest.mark.parametrize(
    "settings",
    [
        ms.MarkerSettings(),
        ms.MarkerSettings(ranker="info_gain", max_genes=3, include=("a,b", '"c" & d', "007")),
        ms.CategorySettings(max_size=None, uniqueness=0.25, electronic=False),
    ],
)
def test_settings_survive_a_link(settings):
    assert settings_from_text(type(settings), settings_as_text(settings)) == settings


@pytest.mark.parametrize("texts", [{"colour": "red"}, {"n_top": "many"}, {"n_top": "-1"}])
def test_a_bad_link_names_the_setting(texts):
    with pytest.raises(ms.InputError, match=next(iter(texts))):
        settings_from_text(ms.MarkerSettings, texts)


@pytest.mark.parametrize("analysis", ANALYSES, ids=lambda analysis: analysis.name)
def test_every_setting_explains_itself(analysis):
    assert all(choice.description for choice in choices_of(analysis.settings).values())


def test_every_public_name_exists():
    assert all(getattr(ms, name) is not None for name in ms.__all__)
