"""Labels the candidates of the alphabetic engines, in every language that they serve."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from uncloak.languages import DEFAULT, packs
from uncloak.languages.packs import Pack, Weight
from uncloak.restoration.alphabetic import unspaced
from uncloak.restoration.alphabetic.channels import WALL, Move, counts
from uncloak.restoration.alphabetic.features import FEATURES
from uncloak.restoration.alphabetic.restorer import AlphabeticRestorer
from uncloak.restoration.alphabetic.search import Candidate
from uncloak.restoration.alphabetic.vocabulary import Guess, Vocabulary
from uncloak.restoration.restorer import Restorer, is_in_name, readable, tasks
from uncloak.survey import Survey
from uncloak.text.spans import blanked, splice
from uncloak.training.decision.disguises import Plant, Planter, plant_unspaced
from uncloak.training.decision.fit import Budgets, Example, fit
from uncloak.training.decision.oddities import with_oddity
from uncloak.training.pack_texts import Text, pack_texts

# How many sentences are taken as they are, with an oddity, and in disguise: of the default language, and of others.
_SIZES = {True: (50_000, 30_000, 50_000), False: (1_800, 400, 1_000)}
_UNSPACED_SIZES = 6_000, 5_000
_SENTENCE = re.compile(r"(?<=[.!?。])\s+|\n+")
_PLACEHOLDER = re.compile(r"\[[A-Z]+\]|\bURL\b|^RT ")
_LEFT_OVER = re.compile(r"[\w$@!+#(<]")
_DELIBERATE = (Move.LOOKALIKE, Move.STAR_MASK, Move.OTHER_MASK, Move.TRIPLE, Move.REPEAT, Move.STYLED)


def refit(data: Path) -> None:
    budgets, stakes = Budgets(shown=0.0055, scored=0.015), ("loaded", "sensitive", "abusive")
    fit(FEATURES, examples(data), budgets, (48, 16), 12, stakes, members=4).write("alphabetic")


def refit_unspaced(data: Path) -> None:
    budgets = Budgets(shown=0.004, scored=0.03)
    fit(unspaced.Features._fields, unspaced_examples(data), budgets, (32, 16), 60).write("unspaced")


def examples(data: Path) -> Iterator[Example]:
    restorer, rng = Restorer((), {}), Random(0)
    for pack in packs().values():
        if pack.settings.engine == "alphabetic" and pack.settings.spacing == "words":
            texts, planter = sentences(pack, data), Planter(Vocabulary(pack, ()))
            harmless = [text for text in texts if text.toxic is False]
            own, toxic = [text for text in texts if text.own], [text for text in texts if text.toxic]
            clean, odd, planted = _SIZES[pack.code == DEFAULT]
            for text in rng.sample(harmless, min(clean, len(harmless))) + rng.sample(own, len(own) // 3):
                yield _example(restorer, text, [], clean=True)
            for text in rng.choices(harmless + own * 8, k=odd):
                written, plants = with_oddity(text.text, rng)
                yield _example(restorer, text._replace(text=written), plants)
            for text in rng.choices(harmless, k=planted // 2) + rng.choices(toxic + own or harmless, k=planted // 2):
                words = text.text.split()
                start = rng.randrange(len(words))
                short = " ".join(words[start : start + rng.randint(1, 4)]) if rng.random() < 0.15 else text.text
                written, plants = planter.plant(short, rng)
                yield _example(restorer, text._replace(text=written), plants)


def sentences(pack: Pack, data: Path) -> list[Text]:
    parts = (
        (text, part) for text in pack_texts(pack, data) for part in _SENTENCE.split(_PLACEHOLDER.sub("", text.text))[:4]
    )
    return [text._replace(text=part.strip()) for text, part in parts if 2 < len(part.strip()) < 180]


def _example(restorer: Restorer, text: Text, plants: Sequence[Plant], clean: bool = False) -> Example:
    """People disguise words too. Where they may have, a candidate that meets no plant is left out."""
    survey, rows, right = Survey(text.text), [], []
    seen = blanked(readable(survey), [*survey.links, *survey.pictures], WALL)
    for task in tasks(survey, seen):
        if isinstance(engine := restorer.engine(task.language), AlphabeticRestorer):
            for found, row in engine.candidates(task.text, task.guest):
                one = found.moved(task.start)
                met = [plant for plant in plants if plant.start < one.end and one.start < plant.end]
                spared = survey.code.meet(one.start, one.end) or is_in_name(survey, one.start)
                known = met or text.own or not (text.toxic or _may_be_deliberate(one))
                if known and (not spared or any(plant.meant for plant in met)):
                    rows.append(row)
                    right.append(len(met) == 1 and _is_right(one, met[0], seen))
    return Example(rows, right, clean)


def _may_be_deliberate(one: Candidate) -> bool:
    moves = counts(one.tally)
    if one.match.weight and one.match.guess is Guess.EXACT and moves[Move.TRIPLE] and one.gain > 0:
        return True
    deliberate = one.match.guess is Guess.CUSTOMARY or (
        one.match.guess is Guess.EXACT and any(moves[move] for move in _DELIBERATE)
    )
    return deliberate and one.match.weight == Weight.ABUSIVE and len(one.letters.replace("*", "")) > 1


def _is_right(one: Candidate, plant: Plant, text: str) -> bool:
    inside = plant.start <= one.start and one.end <= plant.end
    left_over = (text[plant.start : one.start] + text[one.end : plant.end]).replace("_", "")
    return inside and " ".join(one.match.words) in plant.meant and not _LEFT_OVER.search(left_over)


def unspaced_examples(data: Path) -> Iterator[Example]:
    rng = Random(0)
    for pack in packs().values():
        if pack.settings.engine == "alphabetic" and pack.settings.spacing != "words":
            engine, vocabulary = unspaced.UnspacedRestorer(pack, (), {}), Vocabulary(pack, ())
            texts = [text for text in sentences(pack, data) if text.own or text.toxic is False]
            clean, planted = _UNSPACED_SIZES
            cases = [(text.text, list[Plant]()) for text in rng.sample(texts, min(clean, len(texts)))]
            cases += (plant_unspaced(text.text[:60], vocabulary, rng) for text in rng.choices(texts, k=planted))
            for text, plants in cases:
                found = engine.candidates(text)
                yield Example(
                    [row for _, row in found], [_undoes(change, plants, text) for change, _ in found], not plants
                )


def _undoes(change: unspaced.Change, plants: Sequence[Plant], text: str) -> bool:
    start, end, replacement, _ = change
    met = [(a - start, b - start, meant[0]) for a, b, meant in plants if a < end and start < b]
    return bool(met) and met[0][0] >= 0 and splice(text[start:end], met) == replacement
