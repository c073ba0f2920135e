"""Fits the decision that weighs the speller's guesses, on words that bear a slip or a mask and more on top."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from uncloak.attacks import english_words, typos
from uncloak.attacks.letters import whole
from uncloak.languages import DEFAULT, packs
from uncloak.languages.packs import Pack
from uncloak.restoration.alphabetic.channels import Channels
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.restoration.guesses.features import Features
from uncloak.restoration.guesses.prose import Prose
from uncloak.restoration.guesses.speller import Candidate, Speller
from uncloak.training.decision.alphabetic import sentences
from uncloak.training.decision.disguises import WORD, Plant, Planter, Way
from uncloak.training.decision.fit import Budgets, Example, fit
from uncloak.training.decision.oddities import with_oddity
from uncloak.training.pack_texts import Text

# How many sentences are taken as they are, with an oddity, and in disguise: of the default language, and of others.
_SIZES = {True: (22_000, 7_000, 22_000), False: (700, 100, 500)}
_SURE, _SCORED = 0.93, 0.07
_PICKED = (1.0, 2.0, 3.0, 4.0)  # how much likelier a word is to be disguised, by its weight
_SLIPS: dict[Way, float] = {typos.dropped: 4, typos.transposed: 4, typos.wrong_key: 4, typos.extra_key: 3}
_SLIPS |= {typos.scrambled: 0.5, typos.vowelless: 0.7, whole(english_words.mask): 5}


class Stacker(Planter):
    def stack(self, text: str, rng: Random) -> tuple[str, list[Plant]]:
        """A writer who keeps trying: any word may get up to three disguises, or all get the same."""
        rate, habit = rng.choice([0.07, 0.07, 0.14, 0.25]), self._ways(rng) if rng.random() < 0.1 else None
        result, plants, done = "", [], 0
        for word in WORD.finditer(text):
            written, meant = word[0], self._pack.fold(word[0])
            picked = _PICKED[self._vocabulary.weight(meant)] * min(1.0, len(meant) / 5) * (0.5 if habit else rate)
            if rng.random() < picked and (self._pack.words.is_listed(meant) or meant in self._vocabulary.weights):
                for way in habit or self._ways(rng):
                    written = way(written, rng)
            if written != word[0] and self._pack.words.cost(self._pack.fold(written)) > 10:
                result += text[done : word.start()]
                plants.append(Plant(len(result), len(result) + len(written), (meant,)))
                result, done = result + written, word.end()
        return result + text[done:], plants

    def _ways(self, rng: Random) -> list[Way]:
        slips = _SLIPS | {self._slip: 5}
        covers = {way: 1.0 for way in self._any_word if way is not english_words.markup}
        covers |= {self._light: 3, self._cut: 2, english_words.repeat: 3, english_words.accent: 1}
        covers |= {english_words.separator: 4, english_words.lookalike: 2 * (english_words.lookalike in covers)}
        lost = rng.choices(list(slips), list(slips.values()), k=rng.choice([0, 0, 0, 1, 1, 1, 1, 1, 1, 2]))
        return lost + rng.choices(list(covers), list(covers.values()), k=rng.choice([0, 1] if lost else [1, 2, 2]))


def refit(data: Path) -> None:
    """Its thresholds are probabilities. Budgets would count the typos of clean texts, which it is right to mend."""
    spaced = [one for one in packs().values() if (one.settings.engine, one.settings.spacing) == ("alphabetic", "words")]
    labelled = (example for pack in spaced for example in examples(pack, data))
    found = fit(Features._fields, labelled, Budgets(0.0, 0.0), (48, 16), 9, members=2)
    replace(found, shown=_SURE, scored=_SCORED).write("respelling")


def examples(pack: Pack, data: Path) -> Iterator[Example]:
    vocabulary, rng, texts = Vocabulary(pack, ()), Random(0), sentences(pack, data)
    speller, planter = Speller(Prose(vocabulary), Channels(pack, {}, "")), Stacker(vocabulary)
    harmless = [text for text in texts if text.toxic is False]
    toxic = [text for text in texts if text.toxic or text.own] or harmless
    clean, odd, planted = _SIZES[pack.code == DEFAULT]
    cases = [(text, text.text, list[Plant]()) for text in rng.sample(harmless, min(clean, len(harmless)))]
    cases += ((text, *with_oddity(text.text, rng)) for text in rng.choices(harmless, k=odd))
    some = rng.choices(harmless, k=planted // 2) + rng.choices(toxic, k=planted // 2)
    cases += ((text, *(planter.stack if at % 6 else planter.plant)(text.text, rng)) for at, text in enumerate(some))
    for text, written, plants in cases:
        labelled = [(one.features, _is_right(one, text, written, plants)) for one in speller.candidates(written)]
        known = [(features, right) for features, right in labelled if right is not None]
        yield Example([features for features, _ in known], [right for _, right in known], not plants)


def _is_right(one: Candidate, text: Text, written: str, plants: Sequence[Plant]) -> bool | None:
    """None where it may mend the writer's own typo or disguise."""
    (start, end, words), features = one
    if met := [plant for plant in plants if plant.start < end and start < plant.end]:
        (first, last, meant), *others = met
        left_over = written[min(start, first) : max(start, first)] + written[min(end, last) : max(end, last)]
        return not others and words in meant and not any(map(str.isalnum, left_over))
    mends = features.share > 0.6 and features.gain > 2 and features.slips < 2 and not features.written_is_listed
    name = features.capitals or (features.capitalised and not features.opens)
    return None if not text.own and (text.toxic or (mends and not name and not features.digits)) else False
