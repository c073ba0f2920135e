"""The flags that set up a shield."""

import sys
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from uncloak import InputError, Shield, Term
from uncloak.cli.display import visible
from uncloak.restoration.negation import Scheme
from uncloak.scorers import model_folder, specs
from uncloak.scorers.card import Card
from uncloak.shield import NoShield

if TYPE_CHECKING:
    from uncloak.policy.rules import Policy

Terms = Annotated[list[Path] | None, Option(metavar="FILE", help="Words to ban: one a line, or a CSV.")]
Allow = Annotated[list[Path] | None, Option(metavar="FILE", help="Words to exempt, one a line.")]
Lookalikes = Annotated[Path | None, Option(metavar="FILE", help="More glyphs for letters.")]
Spec = Annotated[str, Option(metavar="SPEC", help=f"{specs()}.")]
ScorerOption = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="A setting of the scorer. Repeatable.")]
Negation = Annotated[Literal["remove", "replace", "off"], Option(help='For "not stupid".')]
Bare = Annotated[bool, Option("--no-shield", help="The scorer alone sees the text as written.")]

_OF_THE_CONNECTION = ("timeout", "retries", "backoff", "rate", "concurrency", "key_env", "cache")  # and not the scores


def scorer_options(given: Sequence[str] | None) -> dict[str, str]:
    if not all("=" in each for each in given or ()):
        raise InputError("--scorer-option takes KEY=VALUE, as in timeout=5")
    parts = [each.partition("=") for each in given or ()]
    return {key.strip().lower().replace("-", "_"): value.strip() for key, _, value in parts}


@dataclass(frozen=True)
class ShieldFlags:
    scorer: str
    scorer_option: Sequence[str] | None
    terms: Sequence[Path] | None = None
    allow: Sequence[Path] | None = None
    lookalikes: Path | None = None
    negation: Scheme = "remove"
    encoding: str = "utf-8"
    attributes: Sequence[str] | None = None
    policy: Path | None = None

    def shield(self, bare: bool = False) -> Shield:
        banned, allowed, glyphs = self._lists
        options = scorer_options(self.scorer_option)
        for warning in self._policy.warnings(banned) if self._policy else ():
            print(visible(warning), file=sys.stderr)
        kind = NoShield if bare else Shield
        return kind(
            self.scorer,
            banned,
            allowed,
            self.negation,
            lookalikes=glyphs,
            scorer_options=options,
            attributes=self.attributes,
            policy=self._policy,
        )

    @property
    def banned(self) -> list[Term]:
        return self._lists[0]

    @property
    def allowed(self) -> list[str]:
        return self._lists[1]

    @property
    def glyphs(self) -> dict[str, list[str]]:
        return self._lists[2] or {}

    def files(self) -> list[Path]:
        """Those that an output must not replace."""
        kind, _, argument = self.scorer.partition(":")
        others = [
            argument * (kind == "wordlist"),
            scorer_options(self.scorer_option).get("cache"),
            self.lookalikes,
            self.policy,
        ]
        return [*(self.terms or ()), *(self.allow or ()), *(Path(path).expanduser() for path in others if path)]

    def settings(self) -> dict[str, Any]:
        """What decides the scores, by its flag."""
        from uncloak.batch.journal import digest

        banned, allowed, glyphs = self._lists
        given = scorer_options(self.scorer_option)
        options = {key: value for key, value in given.items() if key not in _OF_THE_CONNECTION}
        return {
            "--scorer": self._scorer_identity(),
            **({"--scorer-option": options} if options else {}),
            "--terms": banned and digest([astuple(term) for term in banned]),
            "--allow": allowed and digest(allowed),
            "--lookalikes": glyphs,
            "--negation": self.negation,
            **({"--policy": digest(self._policy.model_dump())} if self._policy else {}),
        }

    @cached_property
    def _policy(self) -> "Policy | None":
        if not self.policy:
            return None
        from uncloak.policy.rules import read_policy

        return read_policy(self.policy)

    @cached_property
    def _lists(self) -> tuple[list[Term], list[str], dict[str, list[str]] | None]:
        if not (self.terms or self.allow or self.lookalikes):
            return [], [], None
        from uncloak.batch.lists import read_lookalikes, read_terms

        return (
            [term for path in self.terms or () for term in read_terms(path, self.encoding)],
            [term.text for path in self.allow or () for term in read_terms(path, self.encoding)],
            read_lookalikes(self.lookalikes, self.encoding) if self.lookalikes else None,
        )

    def _scorer_identity(self) -> str:
        """A folder that has been trained again is another scorer. A later release's built-in model is not."""
        from uncloak.batch.journal import digest
        from uncloak.batch.lists import read_terms

        kind, _, argument = self.scorer.partition(":")
        if kind == "wordlist":
            terms = read_terms(Path(argument).expanduser(), scorer_options(self.scorer_option).get("encoding", "utf-8"))
            return f"wordlist:{digest([term.text for term in terms])}"
        return f"model:{Card.read(model_folder(self.scorer)).label}" if kind == "model" else self.scorer
