"""What the decision knows of a candidate: its word, the moves that lead there, how it is written, and what is near."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.channels import Move, counts, in_word
from uncloak.restoration.alphabetic.search import Candidate
from uncloak.restoration.alphabetic.vocabulary import Guess, Vocabulary
from uncloak.restoration.alphabetic.written import TOKEN, has_odd_case

_OPERATOR = re.compile(r"[=(){}\[\]<>|+^]")
_NEAR = 24  # characters


class Surroundings(NamedTuple):
    gain: float  # over the text as written, with the words on either side
    margin: float  # of the best reading of the text with this candidate over the best without it
    fit: float  # with the words on either side
    disguise_beside: float  # the greatest gain of an edit that adjoins it
    disguise_near: float
    guest: bool  # the language is not the passage's own
    alone: bool  # it is all the text


class Word(NamedTuple):
    word_cost: float
    word_length: float
    short_word: bool
    common_word: bool
    loaded: bool
    sensitive: bool
    abusive: bool
    pieces: float
    pieces_fit: float
    stray_letters: float
    longest_term: float
    tight_cuts: float  # between pieces, where nothing was written
    first_letter_guessed: bool
    last_letter_guessed: bool
    masked_share: float
    moves_cost: float
    numbered: bool


class Source(NamedTuple):
    length: float
    letter_share: float
    no_letters: bool
    digits: float
    digit_runs: float
    capitals: bool
    capitalised: bool
    odd_case: bool
    starts_with_letter: bool
    starts_with_digit: bool
    starts_with_sigil: bool
    ends_with_letter: bool
    ends_with_digit: bool
    ends_with_punctuation: bool
    rarity: float  # as one word of the table, or 0
    listed: bool
    tokens: float
    spelled_out: bool
    shortest_token: float
    shortest_is_last: bool
    known_tokens: float  # as a share
    longest_common_token: float
    holds_the_word: bool
    rarest_token: float
    tokens_fit: float  # how well its first two tokens go together, as "e" and "mail" do


class Edges(NamedTuple):
    letters_before: float  # in the same chunk
    letters_after: float
    symbols_before: float
    symbols_after: float
    after_sigil: bool
    beside_star: bool
    opens_sentence: bool
    lone_letter_before: bool
    lone_letter_after: bool
    closed_by_partner: bool  # it starts with a bracket or a star, and its partner follows
    operators_near: float


FEATURES = (
    *Surroundings._fields,
    *Word._fields,
    *Source._fields,
    *Edges._fields,
    *(f"move_{move.name.lower()}" for move in Move),
    *(f"guess_{guess.name.lower()}" for guess in Guess),
)
_GUESSES = {guess: [other is guess for other in Guess] for guess in Guess}
_DAMPED = [math.log1p(count) * 1.44 for count in range(256)]
_PARTNERS = dict(zip("([{<*_|", ")]}>*_|", strict=True))


def features(text: str, candidate: Candidate, around: Surroundings, vocabulary: Vocabulary) -> Sequence[float]:
    source = text[candidate.start : candidate.end]
    return (
        *around,
        *_word(candidate, vocabulary),
        *_source(source, candidate.match.words, vocabulary),
        *_edges(text, candidate.start, candidate.end),
        *map(_DAMPED.__getitem__, counts(candidate.tally)),
        *_GUESSES[candidate.match.guess],
    )


def _word(candidate: Candidate, vocabulary: Vocabulary) -> Word:
    (words, cost, weight, _), letters, places = candidate.match, candidate.letters, candidate.places
    whole, common = "".join(words), [vocabulary.words.is_common(word) for word in words]
    cuts = [len("".join(words[:number])) for number in range(1, len(words))]
    strays = (
        word for word, is_common in zip(words, common, strict=True) if not is_common and not vocabulary.weight(word)
    )
    return Word(
        word_cost=min(cost / len(words), 35),
        word_length=min(len(whole), 14),
        short_word=len(whole) < 4,
        common_word=all(common),
        loaded=weight >= Weight.LOADED,
        sensitive=weight >= Weight.SENSITIVE,
        abusive=weight >= Weight.ABUSIVE,
        pieces=min(len(words) - 1, 4),
        pieces_fit=max(map(vocabulary.pack.pairs.lift, words, words[1:]), default=0),
        stray_letters=min(sum(map(len, strays)), 8) if cuts else 0,
        longest_term=min(max(len(word) * (vocabulary.weight(word) == weight) for word in words), 8) if cuts else 0,
        tight_cuts=min(sum(places[cut] - places[cut - 1] == 1 for cut in cuts), 3),
        first_letter_guessed=letters[0] != whole[0],
        last_letter_guessed=letters[-1] != whole[-1],
        masked_share=letters.count("*") / len(letters),
        moves_cost=min(candidate.cost, 30),
        numbered=any(candidate.numbers),
    )


def _source(source: str, words: Sequence[str], vocabulary: Vocabulary) -> Source:
    table, fold = vocabulary.words, vocabulary.pack.fold
    tokens = [token["word"] for token in TOKEN.finditer(source[:200]) if token["word"]] or [""]
    keys, lengths = list(map(fold, tokens)), list(map(len, tokens))
    letters = "".join(one for one in source[:200] if in_word(one) and not one.isdecimal())
    costs, rarity = list(map(table.cost, keys)), table.cost(fold(source))
    return Source(
        length=min(len(source), 20),
        letter_share=len(letters) / min(len(source), 200),
        no_letters=not letters,
        digits=min(sum(map(str.isdecimal, source[:200])), 5),
        digit_runs=min(len(re.findall(r"\d\d+", source)), 2),
        capitals=len(letters) > 1 and letters.isupper(),
        capitalised=source[0].isupper() and not letters[1:].isupper(),
        odd_case=any(map(has_odd_case, tokens)),
        starts_with_letter=source[0].isalpha(),
        starts_with_digit=source[0].isdecimal(),
        starts_with_sigil=source[0] in "$@#",
        ends_with_letter=in_word(source[-1]) and not source[-1].isdecimal(),
        ends_with_digit=source[-1].isdecimal(),
        ends_with_punctuation=source[-1] in "!?:;)]-_",
        rarity=20 - rarity if rarity < 20 else 0,
        listed=table.is_listed(fold(source)),
        tokens=min(len(tokens), 6),
        spelled_out=len(tokens) > 2 and max(lengths) == 1,
        shortest_token=min(*lengths, 5),
        shortest_is_last=lengths[-1] < lengths[0],
        known_tokens=sum(map(table.is_common, keys)) / len(keys),
        longest_common_token=min(max(len(key) * table.is_common(key) for key in keys), 6),
        holds_the_word=len(source) > len(words[0]) and words[0] in keys,
        rarest_token=min(max(costs), 20),
        tokens_fit=max(0, vocabulary.pack.pairs.lift(*keys[:2])) if len(keys) > 1 else 0,
    )


def _edges(text: str, start: int, end: int) -> Edges:
    left, right = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    before, after = (left + ".").split()[-1][:-1], ("." + right).split()[0][1:]
    letters = sum(map(in_word, before)), sum(map(in_word, after))
    return Edges(
        letters_before=min(letters[0], 4),
        letters_after=min(letters[1], 4),
        symbols_before=min(len(before.lstrip("\"'(")) - letters[0], 3),
        symbols_after=min(len(after.rstrip(".,!?\"')")) - letters[1], 3),
        after_sigil=before.endswith(("@", "#", "$")),
        beside_star=before.endswith("*") or after.startswith("*"),
        opens_sentence=left.rstrip()[-1:] in ".!?",
        lone_letter_before=bool(re.search(r"(?<![^\W_])[^\W_][\W_]{1,2}$", left[-4:])),
        lone_letter_after=bool(re.match(r"[\W_]{1,2}[^\W_](?![^\W_])", right)),
        closed_by_partner=_PARTNERS.get(text[start], "\0") in text[end - 1] + right,
        operators_near=min(len(_OPERATOR.findall(left + right)), 5),
    )
