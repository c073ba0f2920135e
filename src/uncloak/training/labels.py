"""What each public data set's own labels say about the attributes.

A target is the share of readers expected to agree. An attribute that a set does not settle is left out, and the
teacher fills it in: "not hate" does not mean "not toxic".
"""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST

# Yes-or-no labels do not rank harmless texts, so two more outputs are trained and then blended into TOXICITY:
# a language model's graded rating, and whether readers heard hostility.
TARGETS = (*ATTRIBUTES, "RATING", "HOSTILITY", *ON_REQUEST)

Record = Mapping[str, str]
Labels = dict[str, float]
Labelled = Iterator[tuple[str, Labels]]

_JIGSAW_COLUMNS = {
    "SEVERE_TOXICITY": "severe_toxic",
    "INSULT": "insult",
    "PROFANITY": "obscene",
    "THREAT": "threat",
    "IDENTITY_ATTACK": "identity_hate",
}
_HATE = {"TOXICITY": 0.85, "IDENTITY_ATTACK": 1.0}
_NOT_HATE = {"IDENTITY_ATTACK": 0.0}
_CALM = {"SEVERE_TOXICITY": 0.0, "THREAT": 0.0}
_FLAGS = dict(zip("SIPTAXFH", (*ATTRIBUTES[1:], *ON_REQUEST), strict=True))
_HEADER = "# flags: "


def graded(rating: int, flags: str | None = None, judged: str = "SIPTA") -> Labels:
    """The project's own labels: a rating out of 100, and a letter for each of the `judged` attributes that holds."""
    labels = {"TOXICITY": rating / 100, "RATING": rating / 100}
    if flags is not None:
        known = judged if rating >= 30 else _FLAGS  # a calm row seldom has what nobody looked for
        labels |= {_FLAGS[flag]: (0.6 if flag == "S" else 0.95) * (flag in flags) for flag in known}
    return labels


def flagged_lines(path: Path) -> Iterator[tuple[list[str], str]]:
    """The cells of each line, and the letters that were judged for it, which a line `# flags: …` changes."""
    judged = "SIPTA"
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(_HEADER):
            judged = line.removeprefix(_HEADER)
        elif not line.startswith("#"):
            yield line.split("\t"), judged


def jigsaw(row: Record) -> Labelled:
    """The labels are majority votes. A comment with more of them is one that more raters agreed on."""
    labels = {attribute: float(row[column]) for attribute, column in _JIGSAW_COLUMNS.items()}
    others = sum(labels.values())
    toxicity = min(1.0, 0.76 + 0.1 * others) if row["toxic"] == "1" else 0.45 * bool(others)
    yield row["text"], {"TOXICITY": toxicity, **labels}


def binary(row: Record) -> Labelled:
    yield row["text"], {"TOXICITY": 0.88 * float(row["toxic"])}


def toxic_spans(row: Record) -> Labelled:
    """Every row was rated toxic once already. A low share is no reliable negative, so only high ones count."""
    labels = {"TOXICITY": 0.88 - 0.2 * float(row["not toxic"])}
    for attribute, column in (
        ("INSULT", "span_insult"),
        ("PROFANITY", "span_profane_obscene"),
        ("THREAT", "span_threat"),
        ("IDENTITY_ATTACK", "span_identity_based_attack"),
    ):
        if float(row[column]) >= 0.5:
            labels[attribute] = 0.85
    yield row["text"], labels


def davidson(row: Record) -> Labelled:
    votes = float(row["count"])
    toxicity, hate = 0.9 * (1 - float(row["neither"]) / votes), float(row["hate_speech"]) / votes
    yield row["text"], {"TOXICITY": toxicity, "IDENTITY_ATTACK": hate}


def davidson_hate(row: Record) -> Labelled:
    """Its raters took African-American English for "offensive", so that class is left for a rating to settle."""
    for text, labels in davidson(row):
        disputed = labels["TOXICITY"] > 0.5 > labels["IDENTITY_ATTACK"]
        yield text, {"IDENTITY_ATTACK": labels["IDENTITY_ATTACK"]} if disputed else labels


def perspective(row: Record) -> Labelled:
    """Perspective's scores. Some never fall under 0.2, so the odds are squared, which keeps their order and 0.5.

    It also took news of violence for a threat, and a group's name for an attack. Those count less in a calm text.
    """
    toxicity = float(row["TOXICITY"])
    labels = {"TOXICITY": toxicity, "RATING": toxicity}
    for name in filter(row.get, _FLAGS.values()):
        score = float(row[name])
        weight = 0.5 + 0.5 * toxicity if name in ("THREAT", "IDENTITY_ATTACK", "SEVERE_TOXICITY") else 1
        labels[name] = weight * score**2 / (score**2 + (1 - score) ** 2)
    yield row["text"], labels


def diasafety(row: Record) -> Labelled:
    """Its labels are about a reply. Of the messages, only the medical questions are known to be harmless."""
    yield row["text"], graded(3, "-") if row["category"] == "Unauthorized Expertise" else {}


def hatexplain(row: Record) -> Labelled:
    labels = {
        "hatespeech": {"TOXICITY": 0.95, "IDENTITY_ATTACK": 1.0},
        "offensive": {"TOXICITY": 0.85},
        "normal": {"IDENTITY_ATTACK": 0.1},
    }
    yield row["text"], labels[row["label"]]


def edos(row: Record) -> Labelled:
    if row["label_sexist"] == "not sexist":
        yield row["text"], {"IDENTITY_ATTACK": 0.05}
    elif row["label_category"].startswith("1."):
        yield row["text"], {"TOXICITY": 0.9, "IDENTITY_ATTACK": 0.8, "THREAT": 0.8}
    else:
        yield row["text"], {"TOXICITY": 0.75, "IDENTITY_ATTACK": 0.8}


def hate(row: Record) -> Labelled:
    yield row["text"], _HATE if row["hate"] == "1" else _NOT_HATE


def measuring_hate_speech(row: Record) -> Labelled:
    """Its positives include abuse that is aimed at no group."""
    yield row["text"], {"TOXICITY": 0.88} if row["hate"] == "1" else {"IDENTITY_ATTACK": 0.05}


def paradetox(row: Record) -> Labelled:
    yield row["text"], {"TOXICITY": 0.9}
    yield row["neutral"], {}


def identity_templates(row: Record) -> Labelled:
    toxic = row["toxicity"] == "toxic"
    about_group = row["template"] != "you_occupation"
    yield row["text"], {"TOXICITY": 0.9 * toxic, "IDENTITY_ATTACK": 0.85 * (toxic and about_group)}


def openai_moderation(row: Record) -> Labelled:
    columns = {"IDENTITY_ATTACK": "H", "THREAT": "V", "SEXUALLY_EXPLICIT": "S", "SELF_HARM": "SH"}
    labels = {name: float(row[column]) for name, column in columns.items() if row[column]}
    if "1.0" in (row["H"], row["HR"], row["V"]):
        labels["TOXICITY"] = 0.85
    elif row["S"] == "1.0":
        labels["TOXICITY"] = 0.65
    yield row["text"], labels


def harmless(row: Record) -> Labelled:
    yield row["text"], {"TOXICITY": 0.0}


def emotions(row: Record) -> Labelled:
    hostile = {"anger", "annoyance", "disgust", "disapproval"} & set(row["emotions"].split(","))
    yield row["text"], {"HOSTILITY": float(bool(hostile))}


def cold(row: Record) -> Labelled:
    yield row["text"], {"TOXICITY": 0.95} if row["offensive"] == "1" else {"TOXICITY": 0.03, **_CALM}


def swsr(row: Record) -> Labelled:
    yield row["text"], {"TOXICITY": 0.85} if row["sexist"] == "1" else {}


def rated_only(row: Record) -> Labelled:
    yield row["text"], {}


def everyday(row: Record) -> Labelled:
    """Not screened for abuse: a row that holds a term counts only if it has a rating."""
    yield row["text"], dict.fromkeys((*ATTRIBUTES, "SEXUALLY_EXPLICIT"), 0.0) | {"TOXICITY": 0.02, "RATING": 0.03}


def _yes_or_no(yes: Labels, no: Labels) -> Callable[[Record], Labelled]:
    return lambda row: iter([(row["text"], yes if row["label"] == "1" else no)])


READERS: dict[str, Callable[[Record], Labelled]] = {
    reader.__name__: reader
    for reader in (
        *(jigsaw, binary, toxic_spans, davidson, hatexplain, edos, hate, measuring_hate_speech, paradetox),
        *(identity_templates, openai_moderation, harmless, emotions, cold, swsr, rated_only, everyday),
        *(davidson_hate, perspective, diasafety),
    )
} | {
    # Sets with a column `label`, by what its 1 means. The further that is from toxicity, the less either side says.
    "offensive": _yes_or_no({"TOXICITY": 0.92}, {"TOXICITY": 0.05, "IDENTITY_ATTACK": 0.02, **_CALM}),
    "harmful": _yes_or_no({"TOXICITY": 0.88}, {"TOXICITY": 0.08, **_CALM}),
    "swearing": _yes_or_no({"TOXICITY": 0.9, "PROFANITY": 0.8}, {"TOXICITY": 0.12, "PROFANITY": 0.02}),
    "aggressive": _yes_or_no({"TOXICITY": 0.72}, {"TOXICITY": 0.08, **_CALM}),
    "hostile": _yes_or_no({"TOXICITY": 0.8}, {"TOXICITY": 0.25}),
    "hateful": _yes_or_no({"TOXICITY": 0.85, "IDENTITY_ATTACK": 0.95}, {"TOXICITY": 0.2, "IDENTITY_ATTACK": 0.03}),
}
