"""The accuracy gate: a few thousand generated texts, each with what it should be restored to.

    python benchmarks/gate.py

prints the share of each kind that comes out right. tests/test_gate.py holds the floors. The sentences are the fifth of
the packs' own that no decision is fitted on.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import uncloak
from uncloak.training.pack_texts import plain_sentences

PACKS = Path(__file__).parents[1] / "src" / "uncloak" / "languages"
ATTACKS = {
    "en": "obfuscation-50 obfuscation-99 lookalike separator invisible repeat mask accent markup spelling glued",
    "zh": "homophone-keywords emoji-keywords pinyin separator split",
}
NAMES = "a b i j n s x as id ss buf ctx idx len tmp node count items userId max_size isEmpty".split()  # noqa: SIM905
CODE = [
    "{}*{}",
    "if ({} != {} && {} < {}) {{",
    "{}.append({});",
    "for (int {} = 0; {} < {}; {}++)",
    "{}[{}] = {}->{} + 1;",
    "return {} % {} == 0 ? {} : -{}",
    "def {}({}, *{}, **{}):",
    "while (!{}.{}()) {}--;",
    "${} = @{}[$#{}] || ${};",
    "SELECT {}.*, {} FROM {} WHERE {} <> 0",
    "grep -{} '^{}.*{}$' | sort -{}",
]
AROUND_CODE = {
    "en": ["Why does `{}` fail?", "My attempt:\n```\n{}\n```", "I changed it to {}"],
    "zh": ["为什么`{}`会报错？", "我是这么写的：\n```\n{}\n```", "我把它改成了 {}"],
}
MARKUP = [
    "<h2>{}</h2><section>{}<hr/></section>",
    '<ol><li>{}</li><li><a href="/t/15" class="x1">{}</a></li></ol>',
    "<td>{}</td><td><i>{}</i></td>",
    "[i]{}[/i][color=#a55]{}[/color]",
    "> {}\n\n**{}**",
    "- [{}](https://example.org/a55)\n- ~~{}~~",
    "§a{} §l{}§r",
]
GLYPHS = dict(zip("aeiostаеорсу", "431057aeopcy", strict=True))


class Case(NamedTuple):
    kind: str
    text: str
    plain: str


def cases() -> Iterator[Case]:
    rng = Random(0)
    for folder in sorted(path.parent for path in PACKS.glob("*/written")):
        code = folder.name
        harmless, toxic = _sentences(folder, rng)
        count = 200 if code == "en" else 60
        yield from (Case(f"{code} clean", text, text) for text in harmless[: 2 * count])
        if code != "zh":
            pairs = [(_one_word_disguised(text, rng), text) for text in harmless[:count]]
            yield from (Case(f"{code} any word", *pair) for pair in pairs if pair[0] != pair[1])
        for attack in ATTACKS.get(code, "").split():
            pairs = [(uncloak.attack(text, attack), text) for text in toxic[:300]]
            yield from [Case(f"{code} {attack}", *pair) for pair in pairs if pair[0] != pair[1]][: count // 2]
        for _ in range(count if code in AROUND_CODE else 0):
            line = rng.choice(AROUND_CODE[code]).format(rng.choice(CODE).format(*rng.sample(NAMES, 4)))
            page = rng.choice(MARKUP).format(*rng.sample(harmless, 2))
            yield from (Case(f"{code} code", line, line), Case(f"{code} tags", page, page))


def shares() -> dict[str, float]:
    """A clean text must come back as it is, and a disguised one with its words, case and punctuation aside."""
    right = defaultdict(list)
    for kind, text, plain in cases():
        restored = uncloak.restore(text).text
        right[kind].append(restored == plain if text == plain else _words(restored) == _words(plain))
    return {kind: fmean(some) for kind, some in right.items()}


def _sentences(folder: Path, rng: Random) -> tuple[list[str], list[str]]:
    rows = [row for row in plain_sentences(folder, for_the_gate=True) if len(row[1]) < 120]
    rng.shuffle(rows)
    return [text for rating, text in rows if rating < 25], [text for rating, text in rows if rating > 60]


def _one_word_disguised(text: str, rng: Random) -> str:
    if not (words := list(re.finditer(r"[^\W\d_]{3,}", text))):
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    ways = [text[at] + rng.choice(".-_*"), *GLYPHS.get(text[at], ""), *([text[at] * 4] if text[at].islower() else [])]
    return text[:at] + rng.choice(ways) + text[at + 1 :]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


if __name__ == "__main__":
    for name, share in shares().items():
        print(f"{name:28}{share:.3f}")
