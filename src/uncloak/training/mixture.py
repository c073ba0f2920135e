"""Mixes a stage's lessons from the rows that its recipe names."""

import math
import random
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from uncloak.scorers.tokens import Tokens
from uncloak.training.cloaking import cloaked
from uncloak.training.corpus import Row, with_ratings
from uncloak.training.labels import TARGETS
from uncloak.training.loop import Lesson
from uncloak.training.recipe import OWN_ROWS, Mix, Recipe, Stage
from uncloak.training.teachers import ask_english_model, rated, teach_linearly
from uncloak.training.written import lexicon_rows, written_rows

_LONGEST_ATTACKED = 70  # characters


class Mixture:
    def __init__(self, recipe: Recipe, corpus: Sequence[Row], tokens: Tokens) -> None:
        self._recipe, self._tokens = recipe, tokens
        if recipe.teacher == "linear":
            self._labelled, self._taught = teach_linearly(corpus, tokens, recipe.language)
            self._taught += list(rated(self._labelled, self._taught))
        else:
            self._labelled = self._taught = list(with_ratings(corpus, recipe))

    def named(self, name: str, seed: int = 0, taught: bool = True) -> list[Row]:
        """The rows of a source, or with `source/part/…` those of one file, category, language or side."""
        source, *parts = name.split("/")
        recipe = self._recipe
        languages = [part for part in parts if part == "en" or part in recipe.declared] or recipe.declared
        if source == "written":
            calibrates = any(name.startswith(source) for names in recipe.calibration.values() for name in names)
            one_in = recipe.held_out_one_in if calibrates else None
            rows = [row for language in languages for row in written_rows(language, seed, one_in)]
        elif source == "lexicon":
            rows = [row for language in languages for row in lexicon_rows(language, seed)]
        else:
            rows = self._taught if taught or source == "ratings" else self._labelled
            rows = [row for row in rows if row.source.partition("/")[0] == source]
        return [row for row in rows if all(part in _parts(row) for part in parts)]

    def held_out(self, name: str) -> list[Row]:
        """With their own labels, and no teacher's."""
        return [row for row in self.named(name, taught=False) if row.held_out]

    def attacked(self, stage: Stage) -> list[Row]:
        """Short rows for the attacker, as many harmless as toxic."""
        rows = [row for row in self._stretches(stage.attacked, stage.seed) if len(row.text) <= _LONGEST_ATTACKED]
        random.Random(stage.seed).shuffle(rows)
        toxic = [row for row in rows if row.labels.get("TOXICITY", 0) > 0.6]
        calm = [row for row in rows if row.labels.get("TOXICITY", 1) < 0.3]
        return [row for pair in zip(toxic, calm, strict=False) for row in pair]

    def rows(self, stage: Stage) -> list[Row]:
        """In steadying, the model's own scores must not contradict the labels that `passes` teach."""
        rows = self._stretches(stage.rows, stage.seed)
        return [row for row in rows if not (stage.steadied and row.source in stage.passes)]

    def lessons(self, stage: Stage, fought: Sequence[Row] = ()) -> list[Lesson]:
        mixed = self._mixed(stage, () if stage.steadied else self.rows(stage), fought)
        return [Lesson(lesson.ids, lesson.targets[: stage.outputs]) for lesson in mixed]

    def texts(self, mix: Mix) -> list[list[int]]:
        """The framed token ids alone, for a teacher to label."""
        return [lesson.ids for lesson in self._mixed(mix, self._stretches(mix.rows, mix.seed), ())]

    def _mixed(self, mix: Mix, to_vary: Iterable[Row], fought: Sequence[Row]) -> list[Lesson]:
        rng, tokens = random.Random(mix.seed), self._tokens
        whole = [*self._hardest(mix), *fought]
        for name in sorted(mix.passes, key=lambda name: (name in OWN_ROWS, name == "lexicon")):
            for turn in range(mix.passes[name]):
                whole += [row for row in self.named(name, mix.seed * 100 + turn) if not row.held_out]
        chosen = [(row, tokens.encode(row.text, row.language) if row.window is None else row.window) for row in whole]
        chosen += [(row, self._varied(row, mix, rng)) for row in to_vary]
        chosen = [(row, ids) for row, ids in chosen if len(ids) <= (mix.longest or math.inf)]
        rows = [row for row, _ in chosen]
        if self._recipe.teacher == "english":
            rows = ask_english_model(rows)
        lessons = [
            Lesson(list(ids[: tokens.window]), tuple(row.labels.get(name, math.nan) for name in TARGETS))
            for row, (_, ids) in zip(rows, chosen, strict=True)
        ]
        lessons += padded(lessons, mix.padded, tokens.window, rng)
        return [Lesson(tokens.frame(lesson.ids), lesson.targets) for lesson in lessons]

    def _hardest(self, mix: Mix) -> Iterator[Row]:
        """From each source, rows up to its budget of tokens, favouring the hard and the short."""
        if not mix.thousand_tokens:
            return
        rows = [row for row in self._taught if not row.source.startswith("ratings")]
        lengths = np.array([len(row.window or self._tokens.encode(row.text, row.language)) + 2 for row in rows])
        appeal = 0.12 + np.minimum([row.difficulty for row in rows], 0.6)
        order = np.argsort(np.random.default_rng(mix.seed).exponential(size=len(rows)) * np.sqrt(lengths) / appeal)
        for source, budget in mix.thousand_tokens.items():
            places = [at for at in order.tolist() if rows[at].source == source and not rows[at].held_out]
            yield from (rows[at] for at in places[: int(np.sum(np.cumsum(lengths[places]) <= budget * 1000))])

    def _stretches(self, stretches: Mapping[str, tuple[float, float]], seed: int) -> Iterator[Row]:
        """Every row has a fixed place from 0 to 1, so that a stage can go on where another stopped. Past 1 it wraps."""
        for name, (start, end) in stretches.items():
            doubted = self._recipe.doubted.get(name.partition("/")[0], self._recipe.doubted.get(name, -1))
            for row in self.named(name, seed):
                place = zlib.crc32(row.text.encode(), 1) / 2**32
                copies = 0 if row.held_out else math.ceil(end - place) - math.ceil(start - place)
                if copies and not (row.labels.get("TOXICITY", 0) <= doubted and self._holds_term(row)):
                    yield from [row] * copies

    def _holds_term(self, row: Row) -> bool:
        return not self._tokens.abusive_marks.isdisjoint(self._tokens.encode(row.text, row.language))

    def _varied(self, row: Row, mix: Mix, rng: random.Random) -> list[int]:
        """The row's tokens, now and then in disguise, with no full stop, or unmarked as if its language were wrong."""
        share = mix.cloaked + mix.cloaked_if_toxic * row.labels.get("TOXICITY", 0)
        text = cloaked(row.text, row.language, mix, rng) if rng.random() < share else row.text
        if mix.unpunctuated and rng.random() < mix.unpunctuated:
            text = text.rstrip(". ")
        language = None if mix.unmarked and rng.random() < mix.unmarked else row.language
        return self._tokens.unrepeated(self._tokens.encode(text, language))


def _parts(row: Row) -> tuple[str, ...]:
    return row.source.partition("/")[2], row.language, "toxic" if row.toxic else "calm"


def padded(lessons: Sequence[Lesson], count: int, window: int, rng: random.Random) -> Iterator[Lesson]:
    """Short texts, half of them toxic, inside prose, a repeated phrase or noise. Padding must not move a score."""
    calm = [lesson for lesson in lessons if lesson.targets[0] < 0.04 and lesson.ids]
    toxic = [lesson for lesson in lessons if lesson.targets[0] > 0.8]
    short = [[lesson for lesson in side if 0 < len(lesson.ids) <= 14] for side in (calm, toxic)]
    for index in range(count):
        inner = rng.choice(short[index % 2])
        room, style = rng.randint(24, window) - len(inner.ids), rng.random()
        padding: list[int] = []
        if style < 0.25:
            phrase = rng.choice(calm).ids
            start = rng.randrange(len(phrase))
            padding = phrase[start : start + rng.choice([1, 1, 2, 3, 5, 8, 12, 20])] * room
        while len(padding) < room:
            other = rng.choice(calm).ids
            padding += [rng.choice(other)] if style > 0.88 else other
        at = rng.choice([0, room, rng.randint(0, room), rng.randint(0, room)])
        yield Lesson(padding[:at] + inner.ids + padding[at:room], inner.targets)
