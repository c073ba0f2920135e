"""What was written against a release, or stored with it, still works."""

import json
import pickle
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("release", sorted(HERE.glob("*.json")), ids=lambda path: path.stem)
def test_every_name_argument_flag_and_route_is_still_there(release):
    today = runpy.run_path(str(HERE / "surface.py"))["surface"]()
    assert set(json.loads(release.read_text())) - set(today) == set()


def test_a_pickled_shield_and_its_result_open():
    shield, stored = pickle.loads((HERE / "571b32e.pickle").read_bytes())
    result = shield.score("damn z0rblat, you 🥐oser", sentences=True)
    assert stored.restoration.text == result.restoration.text == "damn zorblat, you loser"
    assert (stored.terms, stored.language) == (result.terms, result.language)
