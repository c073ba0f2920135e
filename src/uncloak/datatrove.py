"""A filter step for datatrove's pipelines. It needs the extra `datatrove`."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

from uncloak.cores import one_thread
from uncloak.errors import InputError, ScorerError, to_install
from uncloak.results import Result
from uncloak.scorers.selection import attribute_name
from uncloak.shield import MAX_LENGTH, Shield, asking, has_policy

try:
    from datatrove.pipeline.filters.base_filter import BaseFilter
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"datatrove needs {error.name}: {to_install('datatrove')}") from error

if TYPE_CHECKING:
    from datatrove.data import Document
    from datatrove.pipeline.writers.disk_base import DiskWriter

__all__ = ["ToxicityFilter"]

_USUAL_LIMIT = 0.8
_BATCH = 64
_OVERLAP = 1_000  # characters that the pieces of a very long document share


class ToxicityFilter(BaseFilter):  # type: ignore[misc]
    """Drops the documents that score too high, or that the shield's policy removes.

    Args:
        drop_above: a limit for TOXICITY, or limits by attribute. The default is 0.8, or none if there is a policy.
        shield: the settings to score with.
        exclusion_writer: keeps the dropped documents, each with its `filter_reason`.
        metadata_key: where a document's metadata gets its scores, or None to add nothing.
    """

    name = "uncloak"

    def __init__(
        self,
        drop_above: float | Mapping[str, float] | None = None,
        shield: Shield | None = None,
        *,
        exclusion_writer: "DiskWriter | None" = None,
        metadata_key: str | None = "uncloak",
    ) -> None:
        super().__init__(exclusion_writer, _BATCH)
        shield = shield or Shield()
        if drop_above is None:
            drop_above = {} if has_policy(shield) else _USUAL_LIMIT
        given = drop_above if isinstance(drop_above, Mapping) else {"TOXICITY": drop_above}
        self.limits = {attribute_name(name): limit for name, limit in given.items()}
        for name, limit in self.limits.items():
            if shield.attributes and name not in shield.attributes:
                raise InputError(f"drop_above takes {', '.join(shield.attributes)}, not {name!r}")
            if not 0 <= limit <= 1:
                raise InputError(f"drop_above takes a score from 0 to 1, not {limit!r}")
        self.shield, self.metadata_key = asking(shield, self.limits), metadata_key

    def filter(self, doc: "Document") -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list["Document"]) -> list[bool | tuple[bool, str]]:
        pieces = [list(_pieces(doc.text)) for doc in batch]
        with one_thread():  # datatrove runs a task on each core
            results = self.shield.score_many(piece for some in pieces for piece in some)
            return [self._judge(doc, list(islice(results, len(some)))) for doc, some in zip(batch, pieces, strict=True)]

    def _judge(self, doc: "Document", results: list[Result]) -> bool | tuple[bool, str]:
        """A reason names no text, since datatrove keeps a count of each."""
        scores: dict[str, float] = {}
        for result in results:
            scores |= {name: max(score, scores.get(name, 0.0)) for name, score in result.scores.items()}
        if lacking := self.limits.keys() - scores.keys():
            raise ScorerError(f"drop_above needs {min(lacking)}, which the scorer did not give document {doc.id}")
        if self.metadata_key:
            doc.metadata[self.metadata_key] = scores
        decisions = (result.decision for result in results if result.decision)
        reasons = [decision.rule or "default" for decision in decisions if decision.action == "remove"]
        reasons += (name for name, limit in self.limits.items() if scores[name] > limit)
        return (False, reasons[0]) if reasons else True


def _pieces(text: str) -> Iterator[str]:
    """A crawl holds the odd book, which must not end the job."""
    return (text[start : start + MAX_LENGTH] for start in range(0, max(1, len(text) - _OVERLAP), MAX_LENGTH - _OVERLAP))
