import re

import pytest

from uncloak import Shield


@pytest.fixture(scope="module")
def seen():
    """The versions of a text that the scorer is given, as lower-case words."""
    asked = []
    shield = Shield(lambda texts: [asked.append(text) or 0.0 for text in texts], negation="off")

    def versions(text):
        asked.clear()
        shield.score(text)
        return [" ".join(re.findall(r"[\w']+", one.lower())) for one in asked]

    return versions
