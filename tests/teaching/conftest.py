import pytest

from handcue.teaching.library import Library, taught_from
from handcue.teaching.repertoire import Repertoire

from .acting import VICTORY, circles, showings


@pytest.fixture
def library(bundle, tmp_path):
    return Library(bundle, tmp_path / "gestures")


@pytest.fixture(scope="session")
def taught():
    return Repertoire([taught_from("circle", circles()), taught_from("peace", showings(VICTORY))])
