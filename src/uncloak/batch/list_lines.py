"""Reads a list that has no header, as people type one: numbered, with remarks, or several entries to a line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from uncloak.errors import InputError
from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.commonness import word_costs_in
from uncloak.languages.packs import REPORTED
from uncloak.survey import Survey
from uncloak.text.patterns import PREFIX, is_pattern
from uncloak.text.wildcards import parse_wildcard
from uncloak.text.words import UNSPACED, phrase_key

ADD_HEADER = "add a header: text,category,min_score,exact"
# A comment, the fence round a list that was pasted from a chat, or the line that tells Excel the delimiter.
REMARK = re.compile(r"\s*(?:(?:#+|//)\s|```|sep=.\s*$)")

_TRAILING_REMARK = re.compile(r"(?<=\S)(?:\s+(?:#\s+(?!\d)|//\s)|(?:\t|\s\s)\s*#|\s+#$).*")
_BULLET = re.compile(r"(?:[-*+–]\s+|[•‣▪◦●・①-⑳]\s*)(?=[\w*\"“/])")
_NUMBER = re.compile(rf"[(（]?(\d{{1,6}})(?:[.)]\s+|[.)](?=[^\W\d]{{2}}|{UNSPACED.pattern})|[、．）\t]\s*)(?=[^\s\d])")
_SCORE = re.compile(r"(?<=\S)(?:\t\s*([-+]?[\d.,]+ ?%?)|\s*[,，;|=:：]\s*(0?\.\d+|1\.0+|0,\d+))$")
_SPACED_SCORE = re.compile(r"(?<=[^\s,，;|=:：]) +(0\.\d+|1\.0+)$")
_QUOTED = re.compile(r"""(?:"((?:[^"]|"")+)"|'([^']+)'|“([^“”]+)”|「([^「」]+)」|`([^`]+)`)\s*(?:[,，、;]\s*|$)""")
_BOLD = re.compile(r"\*\*(\w[^*]*\w)\*\*")
_SLASHED = re.compile(r"/(.+)/([gimsu]*)")
_OF_PATTERNS = re.compile(r"[\\\[(|+*?{^$]")
_ONLY_OF_PATTERNS = re.compile(
    r"\\[bwdsWDS](?![a-z])|^\\b|\w\.[*+]\??\w\w|^\.\*\w|\w\.\*$|\(\?[i:]|\(\w+\|\w+[\w|]*\)|\[\w-\w|\w\[[\w@$!]{2,}\]"
)
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3})|[，、;；|｜]")
_EDGES = re.compile(r"^[,，、;；\s]+(?=[^\W_])|(?:(?<=[^\W_])|(?<=\*))[,，、;；\s]+$")
_HIRAGANA = re.compile("[\u3041-\u3096]")
_ASIDE = re.compile(rf"\w(?: \(.+\)|（.+）)$|\w\w [-–—=] \w|^(?:{UNSPACED.pattern}{{2,}}\s+){{2}}|^(?:\S+ +){{15}}")
_MANY = 5  # parts, which no slogan has
_FUNCTION_WORD, _EVERYDAY = 7.5, 10.0  # costs of words


class Line(NamedTuple):
    number: int
    entries: list[str]
    score: str = ""
    doubt: str = ""  # what a person should check, if the line could mean something else


def read_plain(lines: Sequence[str], name: str, cells: bool) -> Iterator[Line]:
    """With `cells`, the file is a spreadsheet's, whose delimiters part columns and not entries."""
    filled = {at: line.strip() for at, line in enumerate(lines, 1) if line.strip() and not REMARK.match(line)}
    numbered = sum(bool(_NUMBER.match(line)) for line in filled.values()) > 1
    score = _SPACED_SCORE if len(filled) > 1 and all(map(_SPACED_SCORE.search, filled.values())) else _SCORE
    seconds = Counter[str]()
    for number, text in filled.items():
        try:
            line = _line(number, text, numbered, score, cells)
            if 1 < len(line.entries) < _MANY:
                seconds[second := line.entries[1]] += 1
                if seconds[second] > 1:
                    raise InputError(f"{second!r:.60} comes second again, as a category would, so {ADD_HEADER}")
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
        yield line


def cell_entries(cell: str) -> list[str]:
    """A cell is one entry, commas and all, unless it has the mark that Chinese keeps for lists."""
    parts = [part.strip() for part in cell.split("、") if part.strip()]
    several = len(parts) > 1 and not is_pattern(cell) and not _HIRAGANA.search(cell) and not _is_spelled_out(parts)
    return parts if several else [_as_pattern(cell) or _without_bold(cell)]


def _line(number: int, text: str, numbered: bool, score_form: re.Pattern[str], cells: bool) -> Line:
    if not (text[0] == '"' == text[-1] and text.count('"') == 2):
        text = _TRAILING_REMARK.sub("", text)
    if marker := _BULLET.match(text) or _numbering(text, numbered):
        text = text[marker.end() :]
    score = ""
    if found := score_form.search(text) if "\t" in text or not is_pattern(text) else None:
        text, score = text[: found.start()], found[1] or found[2]
    if "\t" in text:
        raise InputError(f"{text!r:.60} has several cells, so {ADD_HEADER}")
    if pattern := _as_pattern(text):
        return Line(number, [pattern], score)
    text = text.rstrip(",;") if cells else text
    if cells and text == '""':
        return Line(number, [])
    quoted = _quoted(text)
    if len(quoted) != 1 and (cells or score) and set(text) & set(",;"):
        raise InputError(f"{text!r:.60} has several cells, so {ADD_HEADER}")
    if quoted:
        return Line(number, [one for each in quoted for one in (cell_entries(each) if cells else [each])], score)
    if _ONLY_OF_PATTERNS.search(text):
        raise InputError(f"{text!r:.60} looks like a pattern: put {PREFIX} before it, or else quotes round it")
    entries, doubt = _entries(_EDGES.sub("", text))
    return Line(number, list(map(_without_bold, entries)), score, doubt)


def _without_bold(entry: str) -> str:
    return bold[1] if (bold := _BOLD.fullmatch(entry)) else entry


def _numbering(text: str, numbered: bool) -> re.Match[str] | None:
    """Alone in its file, the number in "88. Division" is a part of the term."""
    if not (found := _NUMBER.match(text)) or not (numbered or int(found[1]) <= 1):
        return None
    if re.search(rf"[\s,，;；]{int(found[1]) + 1}[.)、．]\s*[^\s\d]", text):
        raise InputError(f"{text!r:.60} has several numbered entries: put each on a line of its own")
    return found


def _as_pattern(text: str) -> str:
    """Slashes mark a pattern too, but not round a plain name such as /pol/."""
    if (found := _SLASHED.fullmatch(text)) and re.search(r"\w", found[1]):
        plain = not _OF_PATTERNS.search(found[1]) and (found[2] not in ("i", "gi") or "/" in found[1])
        return "" if plain else PREFIX + found[1]
    return text if is_pattern(text) else ""


def _quoted(text: str) -> list[str]:
    """Nothing, unless all of the line is in quotes."""
    text, entries, at = text[1:-1].strip() if text[:1] + text[-1:] == "[]" else text, [], 0
    while found := _QUOTED.match(text, at):
        entries.append(next(filter(None, found.groups())).replace('""', '"').strip())
        at = found.end()
    return entries if at == len(text) else []


def _entries(text: str) -> tuple[list[str], str]:
    parts = [part.strip() for part in _SEPARATOR.split(text.rstrip("。")) if part.strip()]
    kept = f"{text!r:.60} is read as one phrase. Put quotes round it if it is, or else give each term a line"
    if len(parts) < 2 or "://" in text or not all(map(_is_wordy, parts)) or _is_broken_word(text, parts):
        return [text], kept if _ASIDE.search(text) or _NUMBER.match(text) else ""
    if _is_spelled_out(parts) or len(set(map(phrase_key, parts))) < min(len(parts), _MANY):
        return [text], kept
    language = Survey(text).language
    costs = [word_costs_in(parse_wildcard(part).stem, language) for part in parts]
    clear = (
        ("、" in text and not _HIRAGANA.search(text))
        or (len(parts) >= _MANY and 2 * sum(len(some) <= 2 for some in costs) > len(parts))
        or not (UNSPACED.search(text) or re.search(r"[,;]\s", text))  # prose has a space after its commas
        or any(parse_wildcard(part).is_open for part in parts)
    )
    abuse = {form for kind in REPORTED for form in pack(language if language in packs() else DEFAULT).terms[kind]}
    like_terms = (part.lower() in abuse or _is_like_a_term(part, some) for part, some in zip(parts, costs, strict=True))
    if not clear and 2 * sum(like_terms) <= len(parts):
        return [text], kept
    if re.search(r"：|: ", parts[0]):
        raise InputError(f"{text!r:.60} starts with a heading: put it on a line of its own, after '# '")
    parts = [(_quoted(part) or [part])[0] for part in parts]
    return parts, "" if clear else f"{text!r:.60} is read as {len(parts)} terms. Put quotes round it if it is a phrase"


def _is_wordy(part: str) -> bool:
    """As the pieces of ";_;" are not."""
    return any(character.isalnum() or character > "\u2600" for character in part)


def _is_broken_word(text: str, parts: Sequence[str]) -> bool:
    """As "s|ob" and "id;ot" are."""
    return text.isascii() and " " not in text and len(parts) < 3 and min(map(len, parts)) < 3


def _is_spelled_out(parts: Sequence[str]) -> bool:
    return 2 * sum(len(part) == 1 and part.isalnum() for part in parts) > len(parts)


def _is_like_a_term(part: str, costs: Sequence[float]) -> bool:
    """Nobody bans "well" or "go home", so a line that holds them is a phrase."""
    if part.isdecimal() or not costs:
        return False
    if len(costs) > 1 and UNSPACED.search(part):
        return min(costs) > _EVERYDAY
    return min(costs) > _FUNCTION_WORD and max(costs) > _EVERYDAY
