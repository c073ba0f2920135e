"""Respells every doubtful word by its context: misspelt, disguised past recognition, split or run together."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from uncloak.restoration.alphabetic.channels import ANY_LETTER, COSTS, NOTHING, Channels, Move
from uncloak.restoration.guesses.near import NearWords
from uncloak.restoration.guesses.prose import LIFT, WORD, Prose
from uncloak.text.memo import Memo
from uncloak.text.spans import Change, Span
from uncloak.text.words import BY_CHARACTER, PUNCTUATION

_TOKEN = re.compile(
    rf"(?:[^\s{BY_CHARACTER.pattern[1:-1]}{re.escape(PUNCTUATION)}_/*~#=<>\\^`-]++|(?<=\w)['’](?=\w))++"
)
_NUMBER = re.compile(r"\d\d")
_EDIT, _GAP, _SPACE, _SYMBOL, _NAME, _LISTED = 3.0, 3.0, 1.5, 5.0, 2.0, 1.0
_MOST_BOLD, _CONTEXT = 1.5, 5.0  # the most that a lean counts for, and that neighbours make up
_MOST_JOINED, _LONGEST, _UNUSUAL, SEVERAL = 3, 64, 13.0, 3


class Arc(NamedTuple):
    """A reading of some tokens in a row."""

    tokens: int
    words: tuple[str, ...]
    cost: float
    lean: float = 0.0  # how much likelier the words are under a disguise than in the open
    changed: bool = True


class Speller:
    def __init__(self, prose: Prose, channels: Channels) -> None:
        self._prose, self._channels, self._near = prose, channels, NearWords(prose.vocabulary, channels.stand_ins)
        self._letters = {*prose.pack.settings.letters, *"".join(prose.vocabulary.custom), "'"}
        self._alone, self._glyphs = Memo(self._readings_alone, 1 << 13), Memo(self._glyph, 1 << 12)

    def respellings(self, text: str, boldness: Sequence[float]) -> list[list[Change]]:
        """The likeliest changes at each `boldness`, which multiplies the lean toward words that people hide."""
        found: list[list[Change]] = [[] for _ in boldness]
        tokens = list(_TOKEN.finditer(text))
        for first, last in self._doubtful([token[0] for token in tokens]):
            spans = [token.span() for token in tokens[first:last]]
            arcs = [list(self._arcs(text, spans, at)) for at in range(len(spans))]
            if any(arc.changed for some in arcs for arc in some):
                for changes, bold in zip(found, boldness, strict=True):
                    changes += (
                        (spans[at][0], spans[at + arc.tokens - 1][1], " ".join(arc.words))
                        for at, arc in self._best(arcs, bold)
                        if arc.changed and sum(map(len, arc.words)) > 2
                    )
        return found

    def may_matter(self, text: str) -> bool:
        """A quick test of whether respelling could bring out a word that leans toxic, or change several."""
        tokens = [token for token in _TOKEN.findall(text) if not self._prose.is_word[token]]
        odd = [token for token in tokens if token.islower() and self._prose.word_cost[token] > _UNUSUAL]
        near = (self._near.may_matter[token.lower()] for token in tokens if len(token) > 3)
        return len(odd) >= SEVERAL or any(near)

    def _doubtful(self, tokens: Sequence[str]) -> list[Span]:
        """Rows of tokens that may be wrong, each with its neighbours."""
        plain, weights = self._prose.is_plain, self._prose.vocabulary.weights
        rows: list[Span] = []
        for at, token in enumerate(tokens):
            if not plain[token] or (at and (tokens[at - 1] + token).lower() in weights):
                first = rows.pop()[0] if rows and rows[-1][1] > at - 2 else max(0, at - 2)
                rows.append((first, at + 3))
        return rows

    def _arcs(self, text: str, spans: Sequence[Span], at: int) -> Iterator[Arc]:
        prose, (start, end) = self._prose, spans[at]
        token = text[start:end]
        as_written, *others = self._alone[token]
        # A word that runs into the next through a symbol is less likely meant so.
        tight = at + 1 < len(spans) and text[end : spans[at + 1][0]].strip() == text[end : spans[at + 1][0]]
        name = (token.istitle() and at > 0) or (token.isupper() and len(token) < 5)
        yield as_written._replace(cost=as_written.cost + _GAP * tight - _NAME * (name and not prose.is_plain[token]))
        yield from (arc._replace(cost=arc.cost + _GAP * tight) for arc in others)
        joined, doubtful, spaces = token, not prose.is_word[token], 0
        for count, (start, stop) in enumerate(spans[at + 1 : at + _MOST_JOINED], 2):
            gap, end = text[end:start], stop
            if len(gap) > 2 or BY_CHARACTER.search(gap) or _NUMBER.search(f"{token} {text[start:stop]}"):
                return
            spaces += gap != gap.strip()
            joined += gap.strip()[:1] + text[start:stop]
            doubtful |= not prose.is_word[text[start:stop]] or gap[:1].strip() not in ("", "-", ",", ".")
            # Only a scrap of a word, beside it, hides a slip as well.
            scrap = (
                not spaces
                or max(map(prose.word_cost.__getitem__, (token.lower(), text[start:stop].lower()))) > _UNUSUAL
            )
            slips = doubtful and scrap and count + spaces <= _MOST_JOINED
            yield from (
                arc._replace(tokens=count, cost=arc.cost + _SPACE * spaces) for arc in self._respelt(joined, slips)
            )

    def _readings_alone(self, token: str) -> list[Arc]:
        prose = self._prose
        words = tuple(prose.words(token))
        cost = sum(map(prose.word_cost.__getitem__, words)) + _SYMBOL * len(WORD.sub("", token)) * bool(words)
        found = [Arc(1, words or (token,), cost, changed=False)]
        if prose.is_plain[token] or not words or (len(token) < 3 and not token.isalpha()) or _NUMBER.search(token):
            return found
        if token.isalpha() and prose.pack.words.is_listed(words[0]):
            found[0] = found[0]._replace(cost=cost - _LISTED)
        found += (arc for arc in self._respelt(token, True) if arc.words != words or not token.isalpha())
        found = [arc for arc in found if arc.cost - _MOST_BOLD * arc.lean < cost + _CONTEXT]
        if len(words) == 1 and 4 < len(words[0]) <= _LONGEST and not prose.pack.words.is_listed(words[0]):
            cut, pieces = prose.cut(words[0])
            if len(pieces) > 1 and all(map(prose.pack.words.is_common, set(pieces) - prose.vocabulary.terms.keys())):
                found.append(Arc(1, tuple(pieces), cut + _EDIT))
        return found

    def _respelt(self, written: str, slips: bool) -> Iterator[Arc]:
        vocabulary, folded = self._prose.vocabulary, self._prose.pack.fold(written)
        if len(folded) > _LONGEST:
            return
        forms = {folded: 0.0}
        if not self._letters.issuperset(folded):
            glyphs = [self._glyphs[one] for one in folded]
            masked = (
                one if one in self._letters else glyph and ANY_LETTER for one, glyph in zip(folded, glyphs, strict=True)
            )
            forms = {"".join(masked): 0.0, "".join(glyphs): 0.3}
            forms[next(iter(forms)).replace(ANY_LETTER, "")] = 1.5
        offers: dict[str, float] = {}
        for form, cost in forms.items():
            exact = [(form, 0.0)] if form in vocabulary.weights or vocabulary.words.is_listed(form) else []
            for word, more in (*exact, *(self._near.of[form] if slips and len(form) > 1 else ())):
                offers[word] = min(cost + more, offers.get(word, math.inf))
        for word, cost in offers.items():
            plain = self._prose.word_cost[word]
            yield Arc(1, (word,), _EDIT + cost + plain, max(0.0, plain - vocabulary.cost(word)))

    def _glyph(self, character: str) -> str:
        """The letter that it is most like, `ANY_LETTER` if it is like none, and nothing if it cannot be seen."""
        if character in self._letters:
            return character
        arcs = [arc for arc in self._channels.arcs[character] if arc.glyph == character]
        letters = [arc for arc in arcs if arc.letters not in (NOTHING, ANY_LETTER)]
        if letters:
            return min(letters, key=lambda arc: arc.cost).letters
        return NOTHING if any(arc.cost <= COSTS[Move.ACCENT] and not arc.letters for arc in arcs) else ANY_LETTER

    def _best(self, arcs: Sequence[Sequence[Arc]], boldness: float) -> list[tuple[int, Arc]]:
        """The cheapest path, by Viterbi's algorithm over pairs of words."""
        lift = self._prose.pack.pairs.lift
        ends: list[dict[str, tuple[float, str, Arc | None]]] = [{} for _ in range(len(arcs) + 1)]
        ends[0][""] = 0.0, "", None
        for at, some in enumerate(arcs):
            kept = sorted(ends[at].items(), key=lambda item: item[1][0])[:4]
            for arc in some:
                cost, before = min((cost - LIFT * lift(word, arc.words[0]), word) for word, (cost, _, _) in kept)
                cost += arc.cost - boldness * arc.lean
                if cost < ends[at + arc.tokens].get(arc.words[-1], (math.inf,))[0]:
                    ends[at + arc.tokens][arc.words[-1]] = cost, before, arc
        path, at, word = [], len(arcs), min(ends[-1], key=lambda word: ends[-1][word][0])
        while at:
            _, word, taken = ends[at][word]
            assert taken
            at -= taken.tokens
            path.append((at, taken))
        return path[::-1]
