"""What an operator can set. The command line imports this, so it imports no part of the web stack."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from uncloak.batch.files import PIPE
from uncloak.errors import InputError
from uncloak.restoration.negation import Scheme
from uncloak.shield import MAX_LENGTH

METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # the variable that makes workers pool their metrics
COMMENT_BYTES = 20_480  # Perspective's limit


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    keys: tuple[str, ...] = field(default=(), repr=False)
    public_url: str | None = None
    cors_origins: tuple[str, ...] = ("*",)
    scorer: str = "builtin"
    scorer_options: dict[str, str] = field(default_factory=dict)
    terms: tuple[Path, ...] = ()
    allow: tuple[Path, ...] = ()
    lookalikes: Path | None = None
    policy: Path | None = None
    communities: Path | None = None
    encoding: str = "utf-8"
    negation: Scheme = "remove"
    drop_unsupported: bool = False
    feedback: Path | None = None
    corrections: Path | None = None
    flag_threshold: float = 0.5
    max_text_bytes: int | None = None
    queue: int = 128
    access_log: bool = False

    @property
    def longest_comment(self) -> int:
        return self.max_text_bytes or COMMENT_BYTES

    @property
    def longest_prompt(self) -> int:
        """OpenAI's route is sent whole conversations."""
        return self.max_text_bytes or MAX_LENGTH

    @property
    def files(self) -> list[Path]:
        return [path for path in (*self.terms, *self.allow, self.lookalikes, self.policy) if path]

    def __post_init__(self) -> None:
        if not all(key and key.isascii() and key.isprintable() for key in self.keys):
            raise InputError("--key must be printable ASCII, and not empty")
        if self.public_url is not None and not _is_address(self.public_url):
            raise InputError(f"--public-url must be an address such as https://example.org/, not {self.public_url!r}")
        for origin in self.cors_origins:
            if origin != "*" and (not _is_address(origin) or urlsplit(origin).path):
                raise InputError(f"--cors-origin must be * or an origin such as https://example.org, not {origin!r}")
        if self.feedback and self.feedback.suffix.lower() not in (".jsonl", ".ndjson"):
            raise InputError(f"--feedback must end in .jsonl, so that `uncloak train` reads it, unlike {self.feedback}")
        if self.corrections and not self.keys:
            raise InputError("--corrections needs --key, or anyone could decide what a text scores")
        for path in self.files:
            if path == PIPE or (path.exists() and not path.is_file()):
                raise InputError(f"{path} must be a file, since it is read again whenever it changes")
        if not 0 <= self.flag_threshold <= 1:
            raise InputError(f"--flag-threshold must be from 0 to 1, not {self.flag_threshold}")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and not parts.query and not parts.fragment
