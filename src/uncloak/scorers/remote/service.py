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
from uncloak.scorers.options import OutsideOptions, number
from uncloak.scorers.remote.pace import Pace, asked_pause

Task = TypeVar("Task")
Done = TypeVar("Done")
Body = Mapping[str, Any]
Post = Callable[[Body], Any]

_PASSING = (408, 409, 425, 429, 500, 502, 503, 504, 529)
_ABOUT_THE_TEXT = (400, 413, 422)
_LONGEST_BACKOFF, _LONGEST_PAUSE = 60.0, 600.0
_QUOTA_FACTOR = 5  # so that by default the waits after 429 outlast a quota that is counted by the minute
_MOST_BYTES = 8 << 20
_OUTAGE = 10  # requests in a row that used up their retries, or that were rejected
HARMLESS = "Thank you, and have a nice day."


class ServiceOptions(OutsideOptions, frozen=True):
    key_env: str | None = None
    timeout: float = number(30, 0.01)
    concurrency: float = number(4, 1)
    rate: float | None = number(None, 0)
    retries: float = number(4, 0)
    backoff: float = number(1, 0)
    cache: str = ""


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
    def __init__(
        self, url: httpx2.URL, options: ServiceOptions, variable: str, header: str, trial: Body, rate: float = 0
    ) -> None:
        """`header` carries the key, if there is one in the environment's `variable`. It is written as `Name: {}`.

        `trial` is a request like the others, about a text that no service could object to.
        """
        self.url, self._trial = url, trial
        self._variable = variable if options.key_env is None else options.key_env
        self._key = os.environ.get(self._variable, "").strip()
        if self._variable not in (variable, "") and not self._key:
            raise InputError("the scorer option key_env must name an environment variable that is set")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"the key in {self._variable} must be printable ASCII")
        self._timeout, self._retries, self._backoff = options.timeout, int(options.retries), options.backoff
        self._pace = Pace(rate if options.rate is None else options.rate)
        self._concurrency = int(options.concurrency)
        self._slots = threading.BoundedSemaphore(self._concurrency)  # shared by all who call at once
        name, _, value = header.partition(": ")
        headers = {"Content-Type": "application/json"} | ({name: value.format(self._key)} if self._key else {})
        self._client = httpx2.Client(headers=headers, timeout=self._timeout, follow_redirects=False)
        weakref.finalize(self, self._client.close)
        self._has_answered, self._given_up = False, 0
        self._trusted_for = 0  # rejections, before our settings come under suspicion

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

    def _post(self, body: Body, stop: threading.Event) -> Any:
        """The reply's JSON. A `Failure` that it raises is this request's own."""
        try:
            return self._with_retries(body, stop)
        except Rejected:
            self._trusted_for -= 1
            if self._trusted_for < 0:
                self._check_settings(stop)
            raise

    def _check_settings(self, stop: threading.Event) -> None:
        """A wrong model or parameter gets the same 400 as a text that is too long, and each service words it anew."""
        try:
            self._with_retries(self._trial, stop)
        except Rejected as rejection:
            raise ScorerError(f"{rejection} (it says so of any text: check the model and the options)") from None

    def _with_retries(self, body: Body, stop: threading.Event) -> Any:
        for attempt in range(self._retries + 1):
            status, pause, content = self._send(body, stop)
            self._has_answered |= bool(status)
            trouble = f"answered {status}: {_error(content).get('message', content)}" if status else content
            if status and status not in _PASSING:
                self._given_up = 0
                return self._reply(status, content, trouble)
            if status == 429 and "insufficient_quota" in map(_error(content).get, ("code", "type")):
                raise ScorerError(self._message(trouble))  # the account is out of credit
            if pause is not None and pause > _LONGEST_PAUSE:
                raise ScorerError(self._message(f"asks for a pause of {pause:.0f} s, and {trouble}"))
            self._back_off(attempt, status, pause, stop)
        self._given_up += 1
        if self._given_up >= _OUTAGE or (not self._has_answered and trouble.startswith("cannot")):
            raise ScorerError(self._message(f"is not available: it {trouble}"))
        raise self.failure(trouble)

    def _back_off(self, attempt: int, status: int, asked: float | None, stop: threading.Event) -> None:
        """A quota is shared, so it holds every thread. A pause that was asked for may prove too short."""
        doubled = self._backoff * 2 ** min(attempt, 20) * (attempt < self._retries)
        if status == 429 and (asked is None or attempt):
            self._pace.hold(max(asked or 0, min(_LONGEST_BACKOFF, _QUOTA_FACTOR * doubled)))
        elif asked is not None:
            self._pace.hold(asked)
        else:
            stop.wait(min(_LONGEST_BACKOFF, doubled) * random.uniform(0.5, 1))

    def _send(self, body: Body, stop: threading.Event) -> tuple[int, float | None, str]:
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
        pause = asked_pause(response.headers)
        return response.status_code, pause, content.decode(errors="replace")

    def _reply(self, status: int, content: str, trouble: str) -> Any:
        if status in (401, 403) or "API_KEY_INVALID" in content[: 4000 * (status == 400)]:
            state = "was refused" if self._key else "is not set"
            cause = f"the key in {self._variable} {state}" if self._variable else "key_env is empty, so no key was sent"
            raise ScorerError(f"{self._message(trouble)} ({cause})")
        if status in _ABOUT_THE_TEXT:
            raise self.failure(trouble, Rejected)
        if status != 200:
            raise ScorerError(self._message(trouble))
        self._trusted_for = _OUTAGE
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise self.failure("answered with something other than JSON") from None


def _error(content: str) -> Mapping[str, Any]:
    """Google and OpenAI both describe a fault in this object."""
    try:
        return dict(json.loads(content)["error"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def checked_scores(scores: Mapping[str, Any]) -> dict[str, float]:
    """Raises ValueError unless there are some, and all are scores."""
    if not scores or not all(type(value) in (int, float) and 0 <= value <= 1 for value in scores.values()):
        raise ValueError("not scores")
    return dict(scores)
