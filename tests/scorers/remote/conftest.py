import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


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
