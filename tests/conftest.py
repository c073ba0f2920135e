import json
import os
import shutil
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from uncloak.cli.main import main
from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST
from uncloak.scorers.checked import Scorer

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
def nine():
    """Declares what the built-in models do. It scores a text that has "old" in it as an older model would, on six."""
    words = {"TOXICITY": "idiot", "INSULT": "idiot", "SEXUALLY_EXPLICIT": "naked", "SELF_HARM": "end it"}

    def score(text):
        names = ATTRIBUTES if "old" in text else ATTRIBUTES + ON_REQUEST
        return {name: 0.95 if words.get(name, "\0") in text else 0.05 for name in names}

    return Scorer("nine", lambda texts: map(score, texts), attributes=ATTRIBUTES + ON_REQUEST)


@pytest.fixture
def builtin_nine(nine, monkeypatch):
    """Stands in for the built-in models, in this process."""
    monkeypatch.setattr("uncloak.scorers.routing.Router.scorer", lambda *_: nine)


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


@pytest.fixture(scope="session")
def need():
    """Skips a test for want of a program, unless REQUIRE_PROGRAMS is set, as it is in CI."""

    def check(found, name):
        if not found:
            (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")
        return found

    return check


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    path = need(found, "Chromium")
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic", loopback_only])
        yield browser
        browser.close()


class StandIn:
    """A service on loopback. `answer` takes a request's JSON, and gives JSON, or a status, a body and headers."""

    def __init__(self, answer):
        self.requests, self.ending = [], threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                outer.requests.append({"path": self.path, "headers": self.headers, "body": body})
                given = answer(body)
                if given == "hang":
                    outer.ending.wait()
                elif given == "drip":
                    self.send_response(200)
                    self.end_headers()
                    while not outer.ending.wait(0.02):
                        self.wfile.write(b" ")
                elif given != "hang up":
                    self.reply(*(given if isinstance(given, tuple) else (200, given)))

            def reply(self, status, body, headers=()):
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **dict(headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.ending.set()
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def stand_in(monkeypatch):
    for name in ("PERSPECTIVE_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    started = []

    def start(answer):
        started.append(StandIn(answer))
        return started[-1]

    yield start
    for each in started:
        each.close()
