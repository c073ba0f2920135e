from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from uncloak.cli.shield_options import scorer_options
from uncloak.scorers import specs
from uncloak.server.settings import COMMENT_BYTES, Settings
from uncloak.shield import MAX_LENGTH

_NETWORK, _SCORING, _PROTOCOLS = "Running", "Scoring", "Protocols"
_LONGEST = f"The longest text, in UTF-8. By default {COMMENT_BYTES:,}, and {MAX_LENGTH:,} for /v1/moderations."


def _setting(flag: str, panel: str, metavar: str | None, text: str, **more: Any) -> Any:
    """Every flag has an environment variable of the same name."""
    variable = "UNCLOAK_" + flag.removeprefix("--").replace("-", "_").upper()
    return Option(flag, envvar=variable, rich_help_panel=panel, metavar=metavar, help=text, **more)


def serve(
    host: Annotated[str, _setting("--host", _NETWORK, "ADDRESS", "0.0.0.0 opens it to others.")] = Settings.host,
    port: Annotated[int, _setting("--port", _NETWORK, "N", "0 takes a free one.", min=0, max=65535)] = Settings.port,
    key: Annotated[list[str] | None, _setting("--key", _NETWORK, "KEY", "An API key to demand. Repeatable.")] = None,
    workers: Annotated[int, _setting("--workers", _NETWORK, "N", "Processes.", min=1)] = Settings.workers,
    queue: Annotated[int, _setting("--queue", _NETWORK, "N", "Requests that may wait.", min=0)] = Settings.queue,
    public_url: Annotated[str | None, _setting("--public-url", _NETWORK, "URL", "Its address behind a proxy.")] = None,
    cors_origin: Annotated[
        list[str] | None, _setting("--cors-origin", _NETWORK, "ORIGIN", "Only this site's pages may call. Repeatable.")
    ] = None,
    access_log: Annotated[bool, _setting("--access-log", _NETWORK, None, "Log each scoring request.")] = False,
    scorer: Annotated[str, _setting("--scorer", _SCORING, "SPEC", f"{specs()}.")] = Settings.scorer,
    scorer_option: Annotated[
        list[str] | None, _setting("--scorer-option", _SCORING, "KEY=VALUE", "A setting of the scorer. Repeatable.")
    ] = None,
    terms: Annotated[list[Path] | None, _setting("--terms", _SCORING, "FILE", "Words to ban. Repeatable.")] = None,
    allow: Annotated[list[Path] | None, _setting("--allow", _SCORING, "FILE", "Words to exempt. Repeatable.")] = None,
    lookalikes: Annotated[Path | None, _setting("--lookalikes", _SCORING, "FILE", "More glyphs for letters.")] = None,
    policy: Annotated[
        Path | None, _setting("--policy", _SCORING, "FILE", "Rules that allow, review or remove a text.")
    ] = None,
    communities: Annotated[
        Path | None, _setting("--communities", _SCORING, "FOLDER", "Holds a folder of lists and rules for each.")
    ] = None,
    encoding: Annotated[str, _setting("--encoding", _SCORING, "NAME", "That of the lists.")] = Settings.encoding,
    negation: Annotated[
        Literal["remove", "replace", "off"], _setting("--negation", _SCORING, None, 'For "not stupid".')
    ] = Settings.negation,
    drop_unsupported: Annotated[
        bool, _setting("--drop-unsupported", _PROTOCOLS, None, "Leave out attributes that cannot be judged.")
    ] = False,
    feedback: Annotated[
        Path | None, _setting("--feedback", _PROTOCOLS, "FILE", "Keep suggested scores in this .jsonl file.")
    ] = None,
    corrections: Annotated[
        Path | None, _setting("--corrections", _PROTOCOLS, "FILE", "Let suggested scores settle texts. Needs --key.")
    ] = None,
    flag_threshold: Annotated[
        float, _setting("--flag-threshold", _PROTOCOLS, "SCORE", "Where /v1/moderations flags a text.")
    ] = Settings.flag_threshold,
    max_text_bytes: Annotated[
        int | None,
        _setting("--max-text-bytes", _PROTOCOLS, "N", _LONGEST, min=1, max=MAX_LENGTH),
    ] = Settings.max_text_bytes,
) -> None:
    """Serve the Perspective API, OpenAI's moderations and a playground."""
    settings = Settings(
        host=host,
        port=port,
        workers=workers,
        keys=_several(key),
        public_url=public_url,
        cors_origins=tuple(origin.rstrip("/") for origin in _several(cors_origin)) or Settings.cors_origins,
        scorer=scorer,
        scorer_options=scorer_options(scorer_option),
        terms=tuple(terms or ()),
        allow=tuple(allow or ()),
        lookalikes=lookalikes,
        policy=policy,
        communities=communities,
        encoding=encoding,
        negation=negation,
        drop_unsupported=drop_unsupported,
        feedback=feedback,
        corrections=corrections,
        flag_threshold=flag_threshold,
        max_text_bytes=max_text_bytes,
        queue=queue,
        access_log=access_log,
    )
    from uncloak.server import run

    run.serve(settings)


def _several(values: list[str] | None) -> tuple[str, ...]:
    """Each value may hold several, between commas. One that holds none stays, to be refused as empty."""
    return tuple(item for value in values or () for item in value.replace(",", " ").split() or [""])
