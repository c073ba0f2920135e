"""Posts JSON to one address, with time-outs, bounded concurrency, a rate limit and retries."""

import json
import os
import random
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import httpx2

from uncloak.errors import InputError, ScorerError
from uncloak.scorers.checked import Failure
from uncloak.scorers.options import Options
from uncloak.scorers.remote.pace import Pace, retry_after

Task = TypeVar("Task")
Done = TypeVar("Done")
Post = Callable[[Mapping[str, Any]], Any]

_PASSING = (408, 409, 425, 429, 500, 502, 503, 504, 529)
_ABOUT_THE_TEXT = (400, 413, 422)
_LONGEST_BACKOFF, _LONGEST_PAUSE = 30.0, 600.0
_MOST_BYTES = 8 << 20
_OUTAGE = 10  # requests in a row that used up their retries


class Rejected(Failure):
    """The service will not take this request, though it may take others."""


def endpoint(address: str, *segments: str) -> httpx2.URL:
    """The address with as many of the path's last `segments` as it lacks."""
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("a scorer's address must start with http:// or https://, and name a host")
    if url.query or url.userinfo:
        raise InputError("a scorer's address may hold no query and no password: keys go in the environment")
    path = url.path.rstrip("/")
    have = next((count for count, segment in enumerate(segments, 1) if path.endswith(f"/{segment}")), 0)
    return url.copy_with(path="/".join([path, *segments[have:]]), fragment=None)


class Service:
    def __init__(self, url: httpx2.URL, options: Options, variable: str, header: str, rate: float = 0) -> None:
        """`header` carries the key, if there is one in the environment's `variable`. It is written as `Name: {}`."""
        self.url = url
        self._variable = options.text("key_env", variable)
        self._key = os.environ.get(self._variable, "").strip()
        if self._variable not in (variable, "") and not self._key:
            raise InputError("the scorer option key_env must name an environment variable that is set")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"the key in {self._variable} must be printable ASCII")
        self._timeout, self._retries = options.number("timeout", 30, 0.01), int(options.number("retries", 4, 0))
        self._backoff, self._pace = options.number("backoff", 1, 0), Pace(options.number("rate", rate, 0))
        self._concurrency = int(options.number("concurrency", 4, 1))
        self._slots = threading.BoundedSemaphore(self._concurrency)  # shared by all who call at once
        name, _, value = header.partition(": ")
        headers = {"Content-Type": "application/json"} | ({name: value.format(self._key)} if self._key else {})
        self._client = httpx2.Client(headers=headers, timeout=self._timeout, follow_redirects=False)
        weakref.finalize(self, self._client.close)
        self._has_answered, self._given_up = False, 0

    def each(self, work: Callable[[Post, Task], Done], tasks: Sequence[Task]) -> list[Done]:
        """Runs the tasks at once, each with a way to post. If one raises, or on Ctrl-C, the rest are dropped."""
        stop, faults = threading.Event(), []

        def run(task: Task) -> Done:
            try:
                return work(lambda body: self._post(body, stop), task)
            except BaseException as error:
                faults.append(error)
                stop.set()
                raise faults[0] from None

        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                return list(pool.map(run, tasks))
            finally:
                stop.set()

    def failure(self, what: str, kind: type[Failure] = Failure) -> Failure:
        return kind(self._message(what))

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _message(self, what: str) -> str:
        return f"{self.url} {' '.join(self.without_key(what).split()):.300}"

    def _post(self, body: Mapping[str, Any], stop: threading.Event) -> Any:
        """The reply's JSON. A `Failure` that it raises is this request's own."""
        for attempt in range(self._retries + 1):
            status, pause, content = self._send(body, stop)
            self._has_answered |= bool(status)
            trouble = f"answered {status}: {_complaint(content)}" if status else content
            if status and status not in _PASSING:
                self._given_up = 0
                return self._reply(status, content, trouble)
            if pause is not None and pause > _LONGEST_PAUSE:
                raise ScorerError(self._message(f"asks for a pause of {pause:.0f} s, and {trouble}"))
            if pause is not None:
                self._pace.hold(pause)
            elif attempt < self._retries:
                stop.wait(min(_LONGEST_BACKOFF, self._backoff * 2 ** min(attempt, 20)) * random.uniform(0.5, 1))
        self._given_up += 1
        if self._given_up >= _OUTAGE or (not self._has_answered and trouble.startswith("cannot")):
            raise ScorerError(self._message(f"is not available: it {trouble}"))
        raise self.failure(trouble)

    def _send(self, body: Mapping[str, Any], stop: threading.Event) -> tuple[int, float | None, str]:
        """The status, the pause that is asked for, and the content; or 0, and what went wrong."""
        with self._slots:
            self._pace.wait(stop)
            if stop.is_set():
                raise ScorerError("the run has ended")
            deadline, content = time.monotonic() + self._timeout, bytearray()
            try:
                with self._client.stream("POST", self.url, content=json.dumps(body)) as response:
                    for piece in response.iter_bytes():
                        content += piece
                        if len(content) > _MOST_BYTES or time.monotonic() > deadline:
                            return 0, None, "sent a reply that did not end"
            except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
                return 0, None, f"cannot be reached: {error}"
            except httpx2.TimeoutException:
                return 0, None, f"did not answer in {self._timeout:g} s"
            except httpx2.HTTPError as error:
                return 0, None, f"broke off: {error}"
        pause = retry_after(response.headers.get("Retry-After", ""))
        return response.status_code, pause, content.decode(errors="replace")

    def _reply(self, status: int, content: str, trouble: str) -> Any:
        if status in (401, 403) or "API_KEY_INVALID" in content[: 4000 * (status == 400)]:
            state = "was refused" if self._key else "is not set"
            raise ScorerError(f"{self._message(trouble)} (the key in {self._variable or 'key_env'} {state})")
        if status in _ABOUT_THE_TEXT:
            raise self.failure(trouble, Rejected)
        if status != 200:
            raise ScorerError(self._message(trouble))
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise self.failure("answered with something other than JSON") from None


def _complaint(content: str) -> str:
    """Google's and OpenAI's errors both keep their message here."""
    try:
        return str(json.loads(content)["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return content


def checked_scores(scores: Mapping[str, Any]) -> dict[str, float]:
    """Raises ValueError unless there are some, and all are scores."""
    if not scores or not all(type(value) in (int, float) and 0 <= value <= 1 for value in scores.values()):
        raise ValueError("not scores")
    return dict(scores)
