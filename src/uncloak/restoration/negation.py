"""Cancels an insult that a negation takes back, as in "you are not stupid".

Anything that is cancelled escapes the scorer, so every rule names what it accepts. A construction that is not
listed here stays as written. These rules are English grammar: other languages have the frames of `denials.py`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from uncloak.languages import DEFAULT, pack, packs
from uncloak.restoration.denials import without_denial
from uncloak.text.spans import splice

Scheme = Literal["remove", "replace", "off"]

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[^\s*_~`|]|\n")
_LETTERS = re.compile("[a-z]+")
_BE = "am|is|are|was|were"
_PERSON = "i|you|u|he|she|it|we|they|that|this"
_IS = rf"(?:{_BE}|r|\w+'(?:s|re|m)|youre|theyre|hes|shes|im|its|thats|ur)"
_OBJECT = r"(?:you|u|him|her|them|us|me|anyone|anybody|it|that)"
_CLAIM = rf"(?:that )?(?:\w+ ){{0,2}}{_IS} "
_NEGATOR = re.compile(
    r"not|no|never|nobody|none|neither|\w+n't|(?:is|are|ai|was|were|do|does|did|would|wo|ca)nt|cannot"
)
_ANY_NEGATOR = re.compile(r"\b(?:not|no|never|nobody|none|neither)\b|n['’]?t\b", re.I)

# What may stand between a negator and its predicate. Each is matched against words joined by single spaces.
_DIRECT = re.compile(r"(?:(?:really|actually|exactly|at all|being|so|that|very) ){0,2}")
_AFTER_DO = re.compile(
    rf"(?:really )?(?:(?:think|believe|mean) {_CLAIM}"
    rf"|(?:look|sound|seem) (?:like )?|(?:make|find|consider|call) {_OBJECT} )"
)
_REPORTED = re.compile(rf"(?:(?:say|said|saying|thinks|is saying) {_CLAIM}|(?:is )?(?:call|called|calling) {_OBJECT} )")
_AFTER_NOBODY = re.compile(rf"(?:one )?(?:here |of (?:us|you|them) )?(?:{_REPORTED.pattern}|(?:{_BE}) )")

# What turns a negation round again: a question, a wish, a second negation, a pointed comparison.
_UNDONE_BEFORE = re.compile(
    rf"""(?:\b(?:if|unless|wish|wishes|hope|pretend\w*|imagine|prove|try|trying|suppose|doubt|sure|why|tell)
        \ (?:\w\S*\ ){{0,3}}
      | \b(?:or|course|almost|hardly)\ | \b(?:{_BE})\ (?:{_PERSON})\ | \b(?:unlike|at\ least)\ [^.!?]*
      | (?<!\bi\ )(?<!\bwe\ )\b(?:thinks?|believes?|claims?|says?|insists?|swears?)
        \ (?:that\ )?(?:{_PERSON})\S*\ (?:\w+\ )?
    )$""",
    re.VERBOSE,
)
_UNDONE_AFTER = re.compile(
    rf"""(?:enough|yet)\b | [^.!?]*\b(?:
        (?:like|as|than|unlike|except|but)\ (?:you|u|him|her|them|yours?)\ (?:[^\w]|$|are\ [^\w]|are\ $|guys|people|lot)
      | like\ (?:you|u|your)\b | unlike | worse | (?:you|he|she|they)\ (?:are|is)\ (?:[^\w]|$|though)
      | (?:{_BE})\ (?:{_PERSON})\ \?
    ) | [.!?,\ ]+ (?:not|jk|just\ kidding|/\ s|oh\ wait|(?:you|he|she|they)\ (?:are|is))\ (?:[^\w]|$|you\ are)""",
    re.VERBOSE,
)
_CLAUSE_ENDS = frozenset([".", "!", "?", ",", ";", ":", "\n", "but", "and", "because"])
_DETERMINERS = frozenset(["a", "an", "the", "some"])
_INTENSIFIERS = frozenset(["complete", "total", "utter", "absolute", "big"])
_CONTEXT = 12


class _Predicates(NamedTuple):
    """Each maps a word or phrase to its affirmative synonym."""

    adjectives: dict[str, str]
    singulars: dict[str, str]
    plurals: dict[str, str]
    mass: dict[str, str]
    phrases: dict[str, str]


@cache
def _predicates() -> _Predicates:
    data = pack(DEFAULT).data("negation.toml")

    def table(section: str, number: int = 0) -> dict[str, str]:
        return {
            word.split("/")[number].replace("_", " "): synonym.split("/")[number].replace("_", " ")
            for synonym, words in data[section].items()
            for word in words.split()
        }

    return _Predicates(table("adjective"), table("noun"), table("noun", 1), table("mass"), table("phrase"))


@cache
def _last_words() -> frozenset[str]:
    """A text with none of these has nothing to cancel."""
    return frozenset(_LETTERS.findall(predicate)[-1] for table in _predicates() for predicate in table)


class _Negation(NamedTuple):
    negator: int
    start: int  # of the predicate, in tokens
    end: int
    synonym: str
    direct: bool


def neutralise(text: str, scheme: Scheme, language: str = DEFAULT) -> str:
    """The text with each negated insult removed, or replaced by its affirmative synonym."""
    if scheme == "off":
        return text
    if language in packs():
        text = without_denial(text, pack(language), scheme == "replace")
    if _last_words().isdisjoint(_LETTERS.findall(text.lower())) or not _ANY_NEGATOR.search(text):
        return text
    tokens = list(_TOKEN.finditer(text))
    words = [token[0].lower().replace("’", "'") for token in tokens]
    changes = []
    for negation in _negations(words):
        negator, end = tokens[negation.negator], tokens[negation.end - 1].end()
        affirmed = _affirmed(negator[0], words[negation.negator + 1])
        synonym = negation.synonym if scheme == "replace" else ""
        if not synonym and words[negation.negator] in ("nobody", "none", "no") and not negation.direct:
            changes.append(_change(text, negator.start(), end, ""))  # "everybody thinks you're" is a jibe in itself
        elif negation.direct:
            changes.append(_change(text, negator.start(), end, f"{affirmed} {synonym}".strip()))
        else:
            changes.append(_change(text, negator.start(), negator.end(), affirmed))
            changes.append(_change(text, tokens[negation.start].start(), end, synonym))
    return splice(text, changes)


def _change(text: str, start: int, end: int, replacement: str) -> tuple[int, int, str]:
    """A removal takes the space before it along."""
    return start - (not replacement and text[start - 1 : start] == " "), end, replacement


def _affirmed(negator: str, following: str) -> str:
    """What is left of a negator without its negation: "isn't" gives "is"."""
    word = negator.lower().replace("’", "'")
    special = {"nobody": "everybody", "none": "each", "ain't": "are", "aint": "are", "won't": "will", "wont": "will"}
    if word == "no" and following == "one":
        return "Every" if negator[0] == "N" else "every"
    if word in special:
        return special[word].capitalize() if negator[0].isupper() else special[word]
    return "" if word.startswith("n") else re.sub(r"n['’]?t$", "", negator, flags=re.I)


def _negations(words: Sequence[str]) -> Iterator[_Negation]:
    done, open_negation = 0, -_CONTEXT
    for at, word in enumerate(words):
        if word in _CLAUSE_ENDS:
            open_negation = -_CONTEXT
        if at < done or not _NEGATOR.fullmatch(word):
            continue
        before = _joined(words[max(0, at - _CONTEXT) : at])
        found = _negation_at(words, at, before) if at - open_negation > _CONTEXT // 2 else None
        if found:
            after = _joined(words[found.end : found.end + _CONTEXT])
            hedged = not found.direct and re.match(r"(?:, )?but ", after)
            if not (hedged or _UNDONE_BEFORE.search(before) or _UNDONE_AFTER.match(after)):
                done = found.end
                yield found
                continue
        open_negation = at


def _joined(words: Sequence[str]) -> str:
    return "".join(". " if word == "\n" else word + " " for word in words)


def _negation_at(words: Sequence[str], at: int, before: str) -> _Negation | None:
    word, rest = words[at], _joined(words[at + 1 : at + _CONTEXT])
    stem = re.sub(r"n'?t$", "", word)
    previous = words[at - 1] if at else "."
    has_subject = previous.replace("'", "").isalnum()
    does = stem in ("do", "does", "did", "wo") or (word == "not" and previous in ("do", "does", "did"))
    links: list[re.Pattern[str]] = []
    if word in ("nobody", "none") or (word == "no" and rest.startswith("one ")):
        links = [_AFTER_NOBODY]
    elif word == "no":
        after_verb = bool(re.fullmatch(_IS, previous))
        return _with_predicate(words, at, at + 1, True, bare=True) if after_verb or _is_mass(rest) else None
    elif does or word in ("not", "never", "neither") or (has_subject and re.fullmatch(f"{_BE}|ai|would", stem)):
        for phrase, synonym in _predicates().phrases.items():
            if rest.startswith(phrase + " "):
                return _Negation(at, at + 1, at + 1 + len(phrase.split()), synonym, True)
        if not does and stem != "would":
            links.append(_DIRECT)
        if re.search(r"\b(?:i|we|i'm|im|we're|i'd|i've) (?:\w+ ){0,2}$", before):
            links += [_REPORTED, _AFTER_DO] if does and "did" not in (stem, previous) else [_REPORTED]
        elif does and has_subject and not re.match("think|believe|call", rest):
            links.append(_AFTER_DO)
    for pattern in links:
        link = pattern.match(rest)
        if link and (found := _with_predicate(words, at, at + 1 + len(link[0].split()), pattern is _DIRECT)):
            return found
    return None


def _is_mass(rest: str) -> bool:
    return rest.partition(" ")[0] in _predicates().mass


def _with_predicate(
    words: Sequence[str], negator: int, start: int, direct: bool, bare: bool = False
) -> _Negation | None:
    """Takes in a predicate, and any that "or" and "nor" add to it."""
    synonyms: list[str] = []
    end = start
    while found := _predicate(words, end + bool(synonyms), bare):
        end, synonym = found
        synonyms.append(synonym)
        if words[end : end + 1] not in (["or"], ["nor"]):
            break
    return _Negation(negator, start, end, " and ".join(dict.fromkeys(synonyms)), direct) if synonyms else None


def _predicate(words: Sequence[str], at: int, bare: bool) -> tuple[int, str] | None:
    """The end and the synonym of a noun phrase or adjective. A singular noun with no article is a form of address."""
    known = _predicates()
    ahead = [*words[at : at + 6], ""]
    determiner = ahead[0] if ahead[0] in _DETERMINERS else ""
    index, synonyms, end = int(bool(determiner)), [], None
    while index < 4 and (ahead[index] in known.adjectives or ahead[index] in _INTENSIFIERS):
        if ahead[index] in known.adjectives:
            synonyms.append(known.adjectives[ahead[index]])
            end = index + 1
        index += 1
    noun = ahead[index]
    if noun in known.singulars and (bare or determiner in ("a", "an", "some")):
        synonyms, end, determiner = [*synonyms, known.singulars[noun]], index + 1, "a"
    elif synonym := (known.plurals.get(noun) or known.mass.get(noun)) if determiner != "the" else None:
        synonyms, end = [*synonyms, synonym], index + 1
    if end is None or (determiner == "the" and synonyms != ["best"]):
        return None
    if determiner in ("a", "an"):
        determiner = "an" if re.match("[aeiou]|honest", synonyms[0]) else "a"
    return at + end, " ".join([determiner, *dict.fromkeys(synonyms)]).strip()
