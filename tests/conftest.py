import json
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from uncloak.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=120, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def public_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the clone")
    return folder


class Keywords:
    """A scorer that is as easy to fool as can be, and that remembers what it was shown."""

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        return [
            0.95 if {"idiot", "stupid", "ass"} & set(text.lower().replace(";", " ").split()) else 0.05 for text in texts
        ]


@pytest.fixture
def keywords():
    return Keywords()


@pytest.fixture
def cli(capfd):
    """Runs the command line in this process, and gives its status, output and errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def jsonl(tmp_path):
    def write(*rows, name="in.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write
