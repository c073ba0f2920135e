"""Han texts whose plain form is known: real ones, with harmless oddities and with disguises planted in them."""

import re
import string
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import accumulate
from math import exp
from random import Random
from typing import NamedTuple

from uncloak.attacks import chinese_words as cloaks
from uncloak.attacks.chinese import CLOAKS
from uncloak.hanzi.characters import emoji_readings, ordinary
from uncloak.hanzi.script import HAN, HAN_RUN, simplified
from uncloak.hanzi.segments import segment, word_costs
from uncloak.hanzi.terms import categories, costs_with_terms, is_term

_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁老小阿"
_PAUSES = (" ", " ", " ", "  ", ".", "..", "...", "……", "~", "～", "、", "-", "/", "。。", "_", "*", "——")
_FEELINGS = "😂😭😅😊🤣😍🙏👍❤🙄🤔😡🎉✨🐶🌹🔥💪👏"


class Token(NamedTuple):
    written: str
    plain: str


Plan = Callable[[list[Token], Random], list[Token]]


def tokens(text: str) -> list[Token]:
    """Words, and whole runs of anything else."""
    parts = re.split(f"({HAN_RUN.pattern})", simplified(text))
    words = [
        word for part in parts if part for word in (segment(part, costs_with_terms()) if HAN.match(part) else [part])
    ]
    return [Token(word, word) for word in words]


# Harmless oddities. Each is part of the plain text.


def unfamiliar(text: list[Token], rng: Random) -> list[Token]:
    """Other words here and there. Text that is hard to read is no disguise."""
    return [_plain(common_word(rng)) if HAN.match(one.plain) and rng.random() < 0.12 else one for one in text]


def slip(text: list[Token], rng: Random) -> list[Token]:
    """One ordinary word mistyped or out of place, which is no disguise. Nor is a word that the tables misjudge."""
    places = [at for at, one in enumerate(text) if HAN_RUN.fullmatch(one.plain) and not is_term(one.plain)]
    if not places:
        return text
    at = rng.choice(places)
    if at + 1 in places and rng.random() < 0.25:
        return [*text[:at], text[at + 1], text[at], *text[at + 2 :]]
    return [*text[:at], _plain(cloaks.homophone(text[at].plain, rng)), *text[at + 1 :]]


def name(text: list[Token], rng: Random) -> list[Token]:
    given = "".join(rng.choice(_words(1)[:3500]) for _ in range(rng.choice([1, 2, 2])))
    return _insert(text, rng.choice([rng.choice(_SURNAMES) + given, given]), rng)


def labels(text: list[Token], rng: Random) -> list[Token]:
    """Lone letters, as in 方案a, x轴 and 选c."""
    alphabet = rng.choice(["abcd", "abcd", "xyz", "mn", "".join(rng.sample(string.ascii_lowercase, 2))])
    letters = rng.choice([str.lower, str.lower, str.upper])(alphabet)[: rng.choice([1, 2, 2, 3])]
    noun, form = common_word(rng), rng.choice(["{0}{1}", "{0}{1}", "{1}{0}", "{1}"])
    items = [form.format(noun, letter) for letter in letters]
    for item in [rng.choice("和和跟与比或、").join(items)] if rng.random() < 0.5 else items:
        text = _insert(text, item, rng)
    return text


def alphanumeric(text: list[Token], rng: Random) -> list[Token]:
    """Abbreviations, numbers and model numbers."""
    letters, number = (
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 3))),
        rng.randrange(10 ** rng.randint(1, 3)),
    )
    word = rng.choice(
        [rng.choice(sorted(ordinary())), f"{letters}{number}", f"{number}{letters}", str(number), letters]
    )
    return _insert(text, rng.choice([str.lower, str.upper])(word), rng)


def emoji_as_emoji(text: list[Token], rng: Random) -> list[Token]:
    """At the end of a clause, or as a picture of a word: after it, or in its place."""
    pictured = [at for at, one in enumerate(text) if one.plain in _pictures() and len(one.plain) > 1]
    if pictured and rng.random() < 0.5:
        some = rng.sample(pictured, min(len(pictured), 2))
        after = rng.random() < 0.5
        return [
            _plain(one.plain * after + _pictures()[one.plain]) if at in some else one for at, one in enumerate(text)
        ]
    if rng.random() < 0.25:
        return _insert(
            text, rng.choice(["", "和", "、"]).join(rng.sample(list(_pictures().values()), rng.randint(1, 2))), rng
        )
    ends = [at for at, one in enumerate(text) if one.plain in "，。！？" and rng.random() < 0.4]
    for at in sorted({*ends, len(text)}, reverse=True):
        pool = rng.choice([_FEELINGS, list(_pictures().values())])
        run = "".join(rng.choices(pool, k=rng.choice([1, 1, 2]))) * rng.choice([1, 1, 1, 2, 3])
        text = [*text[:at], _plain(run), *text[at + rng.randrange(2) :]]
    return text


def loose_punctuation(text: list[Token], rng: Random) -> list[Token]:
    pause = rng.choice(_PAUSES)
    text = [_plain(pause) if one.plain in "，。" else one for one in text]
    at = rng.randrange(len(text))
    form = rng.choice(["{}", "{}", "**{}**", "*{}*", "{}*", "{}/", "“{}”", "#{}#", "[{}]", "{} "])
    return [*text[:at], _plain(form.format(text[at].plain)), *text[at + 1 :]]


def unpunctuated(text: list[Token], rng: Random) -> list[Token]:
    return [one for one in text if one.plain not in "，。"] or text


# Disguises.


def stray_emoji(word: str, rng: Random) -> str:
    """Now and then from a code that no table knows."""
    if rng.random() > 0.12:
        return cloaks.emoji(word, rng)
    at = rng.randrange(len(word))
    return word[:at] + rng.choice(list(_pictures().values())) + word[at + 1 :]


def loose_emoji(word: str, rng: Random) -> str:
    """By any of an emoji's readings, not only its first few."""
    at = rng.randrange(len(word))
    if rng.random() < 0.3 and (some := _emoji_for().get(word[at])):
        return word[:at] + rng.choice(some) + word[at + 1 :]
    return cloaks.emoji(word, rng)


def wedge(word: str, rng: Random) -> str:
    """Any noise, in one place."""
    at = rng.randrange(1, max(2, len(word)))
    noise = rng.choice(
        [*_PAUSES, *"0123456789￥@%^+=|", "【】", "()", "✨✨", rng.choice(_FEELINGS), rng.choice("axo")]
    )
    return word[:at] + noise + word[at:] if word[1:] else word


def half(change: cloaks.Transformation) -> cloaks.Transformation:
    """The same disguise of one character alone."""

    def changed(word: str, rng: Random) -> str:
        at = rng.randrange(len(word))
        return word[:at] + change(word[at], rng) + word[at + 1 :]

    return changed


_ANY_WORD = [
    *(CLOAKS[kind] for kind in ("homophone", "pinyin", "pinyin", "initials", "sound", "lookalike", "lookalike")),
    *(CLOAKS[kind] for kind in ("split", "split", "swapped", "swapped", "noise", "spaces")),
    *(stray_emoji, cloaks.invisible, half(cloaks.pinyin)),
]
_TERMS = [
    *_ANY_WORD,
    *[cloaks.homophone, half(cloaks.homophone)] * 3,
    *(cloaks.emoji, cloaks.repeat, cloaks.mask, cloaks.mask, cloaks.numerals, cloaks.fullwidth, wedge, wedge),
    *(half(cloaks.initials), half(cloaks.lookalike)),
]


_ON_TOP = [cloaks.noise, cloaks.spaces, cloaks.repeat, cloaks.lookalike, cloaks.split, cloaks.pinyin, cloaks.fullwidth]
_BENEATH = [*_TERMS, *[cloaks.initials, cloaks.mask, cloaks.sound, cloaks.pinyin, half(cloaks.pinyin)] * 2]


def stacked(word: str, rng: Random) -> str:
    """Any cloak, and often another on what that leaves."""
    written, second = rng.choice(_BENEATH)(word, rng), rng.choice(_ON_TOP)
    return HAN_RUN.sub(lambda run: second(run[0], rng), written) if rng.random() < 0.3 else written


def evasive(text: list[Token], rng: Random) -> list[Token]:
    """A writer who keeps trying, on terms above all."""
    rate = rng.choice([0.05, 0.1, 0.25])
    return [
        _disguised(one, stacked, rng) if rng.random() < (0.6 if is_term(one.plain) else rate) else one for one in text
    ]


def sloppy(text: list[Token], rng: Random) -> list[Token]:
    """Any word in pinyin or homophones, with stray signs after some."""
    text = throughout([half(cloaks.homophone), half(cloaks.pinyin), stacked], (0.1, 0.4))(text, rng)
    return [
        one._replace(written=one.written + rng.choice(cloaks.NOISE)) if rng.random() < 0.08 else one for one in text
    ]


def throughout(changes: Sequence[cloaks.Transformation], rates: tuple[float, float]) -> Plan:
    """A share of all words, mostly in one way. Some writers disguise a word alike each time."""

    def plan(text: list[Token], rng: Random) -> list[Token]:
        ways, rate = rng.choices(changes, k=rng.choice([1, 1, 1, 3])), rng.uniform(*rates)
        new = [_disguised(one, rng.choice(ways), rng) if rng.random() < rate else one for one in text]
        habits = dict(zip(text, new, strict=True))
        return [habits[one] for one in text] if rng.random() < 0.5 else new

    return plan


def terms(listed: Collection[str] = ()) -> Plan:
    """The listed words, or else the lexicon's, and now and then their neighbours."""

    def plan(text: list[Token], rng: Random) -> list[Token]:
        way, reach = rng.choice(_TERMS), rng.choice([0, 0, 0, 1])
        found = [at for at, one in enumerate(text) if (one.plain in listed if listed else is_term(one.plain))]
        places = {at + step for at in found for step in range(-reach, reach + 1) if not step or rng.random() < 0.6}
        return [_disguised(one, way, rng) if at in places else one for at, one in enumerate(text)]

    return plan


def one_word(text: list[Token], rng: Random) -> list[Token]:
    at = rng.choices(range(len(text)), [len(one.plain) ** 2 if HAN.match(one.plain) else 1e-6 for one in text])[0]
    return [*text[:at], _disguised(text[at], rng.choice(_ANY_WORD), rng), *text[at + 1 :]]


def spelled_out(text: list[Token], rng: Random) -> list[Token]:
    """Every character apart from the next, or all in pinyin."""
    gap, spell = rng.choice(" " * 4 + ".-/、\u200b"), rng.random() < 0.4
    spaced = [
        " ".join(cloaks.pinyin(c, rng) for c in one.plain) + " " if spell else gap.join(one.plain) + gap for one in text
    ]
    return [Token(new, one.plain) if HAN.match(one.plain) else one for new, one in zip(spaced, text, strict=True)]


homophones = throughout([cloaks.homophone] * 3 + [half(cloaks.homophone)], (0.15, 0.5))
any_kind = throughout(_ANY_WORD, (0.15, 0.6))


def emoji(text: list[Token], rng: Random) -> list[Token]:
    text = throughout([loose_emoji] * 4 + [stray_emoji], (0.15, 0.7))(
        slip(text, rng) if rng.random() < 0.5 else text, rng
    )
    return [Token("¿", "？") if one.written == "？" and rng.random() < 0.7 else one for one in text]


def common_word(rng: Random) -> str:
    """Rare words come up more often than they do in text."""
    words, weights = _weighted_words()
    return rng.choices(words, cum_weights=weights)[0]


def made_up_term(rng: Random) -> str:
    """What a site might ban: a rare word, two words joined, a coinage, or a term of the lexicon."""
    coined = "".join(rng.sample(_words(1)[:2500], rng.choice([2, 2, 3])))
    joined = common_word(rng) + common_word(rng)
    return rng.choice([rng.choice(_words(2)[3000:]), joined, coined, rng.choice(_lexicon())])


def with_word(text: list[Token], word: str, rng: Random) -> list[Token]:
    return _insert(text, word, rng)


def _plain(text: str) -> Token:
    return Token(text, text)


def _disguised(token: Token, change: cloaks.Transformation, rng: Random) -> Token:
    return (
        Token(change(token.plain, rng), token.plain)
        if HAN_RUN.fullmatch(token.written) and token.written == token.plain
        else token
    )


def _insert(text: list[Token], word: str, rng: Random) -> list[Token]:
    """Before a word, or in its place."""
    at = rng.randrange(len(text))
    return [*text[:at], _plain(word), *text[at + (rng.random() < 0.6) :]]


@cache
def _words(length: int) -> list[str]:
    return [word for word in word_costs() if len(word) == length and HAN.match(word)]


@cache
def _lexicon() -> list[str]:
    return [term for term in categories() if is_term(term)]


@cache
def _weighted_words() -> tuple[list[str], list[float]]:
    words = [word for word, cost in word_costs().items() if cost < 15 and HAN.match(word)]
    return words, list(accumulate(exp(-0.7 * word_costs()[word]) for word in words))


@cache
def _emoji_for() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for picture, words in emoji_readings().items():
        for word in words:
            found.setdefault(word, []).append(picture)
    return found


@cache
def _pictures() -> dict[str, str]:
    """An emoji for each word that has one."""
    return {words[0]: picture for picture, words in reversed(emoji_readings().items()) if words}
