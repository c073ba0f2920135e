"""Every test here talks to a real server on loopback."""

import http.client
import json
import logging
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from email.message import Message
from email.parser import BytesParser
from urllib.parse import urlsplit

import pytest
import uvicorn
from googleapiclient import discovery

from uncloak.server import logs
from uncloak.server.app import create_app
from uncloak.server.engine import Engine
from uncloak.server.lists import read_lists
from uncloak.server.run import listen, uvicorn_config
from uncloak.server.settings import Settings

ANALYZE = "/v1alpha1/comments:analyze"
PATIENCE = 60


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]

    @property
    def parts(self):
        """Those of a batch's reply, by Content-ID."""
        whole = BytesParser().parsebytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + self.body)
        parts = {}
        for part in whole.get_payload():
            line, _, rest = part.get_payload(decode=True).partition(b"\r\n")
            inner = BytesParser().parsebytes(rest)
            parts[part["Content-ID"]] = Answer(int(line.split()[1]), inner, inner.get_payload(decode=True))
        return parts


class Client:
    def __init__(self, url):
        self.url, self.address = url, (urlsplit(url).hostname, urlsplit(url).port)
        self.discovery_url = f"{url}/$discovery/rest?version=v1alpha1"

    def connect(self):
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)

    def send(self, method, path, body=None, headers=None):
        """With no Content-Type, unless `headers` has one."""
        with closing(self.connect()) as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            return self.answer(connection)

    @staticmethod
    def answer(connection):
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())

    def get(self, path, headers=None):
        return self.send("GET", path, headers=headers)

    def post(self, path, body=None, headers=None):
        return self.send("POST", path, body, headers)

    @staticmethod
    def comment(text, *attributes, **fields):
        asked = {name: {} for name in attributes or ["TOXICITY"]}
        return {"comment": {"text": text}, "requestedAttributes": asked, **fields}

    def analyze(self, text, *attributes, **fields):
        return self.post(ANALYZE, self.comment(text, *attributes, **fields))

    def toxicity(self, text):
        return self.analyze(text).json["attributeScores"]["TOXICITY"]["summaryScore"]["value"]

    def batch(self, *calls, path="/batch", newline="\n"):
        """A call is the body of an analysis, or a request line and a body. Their Content-IDs are <0>, <1> and so on."""
        lines = []
        for number, call in enumerate(calls):
            line, body = call if isinstance(call, tuple) else (f"POST {ANALYZE} HTTP/1.1", call)
            lines += ["--=b=", "Content-Type: application/http", f"Content-ID: <{number}>", ""]
            lines += [line, "", json.dumps(body)]
        body = newline.join([*lines, "--=b=--", ""]).encode()
        return self.post(path, body, {"Content-Type": 'multipart/mixed; boundary="=b="'})

    def google(self, key="a-google-key"):
        return discovery.build(
            "commentanalyzer",
            "v1alpha1",
            developerKey=key,
            discoveryServiceUrl=self.discovery_url,
            static_discovery=False,
        )

    def metric(self, sample):
        lines = self.get("/metrics").body.decode().splitlines()
        return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(sample))


@contextmanager
def running(**fields):
    settings = Settings(port=0, **fields)
    app = create_app(settings, Engine(settings, read_lists(settings)))
    with listen(settings) as listener:
        server = uvicorn.Server(uvicorn_config(settings, lambda: app))
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield Client(url)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def server():
    with running() as client:
        yield client


@pytest.fixture
def serve():
    """Starts a server with other settings. Here, a scorer may also be a function."""
    with ExitStack() as stack:
        yield lambda **fields: stack.enter_context(running(**fields))


@pytest.fixture(scope="session")
def client_of():
    return Client


@pytest.fixture
def logged():
    """Gives all that the server has logged during the test."""
    messages = []

    def keep(record):
        messages.append(record.getMessage())
        return True

    logs._said.clear()
    loggers = [logs.log, logging.getLogger("uvicorn.error")]
    for logger in loggers:
        logger.addFilter(keep)
    yield lambda: "\n".join(messages)
    for logger in loggers:
        logger.removeFilter(keep)


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never came about"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture
def bystander():
    """The address of a listener of our own, which nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
