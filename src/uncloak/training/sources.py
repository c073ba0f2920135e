"""What each public data set's own labels say about the six attributes.

A target is the share of readers expected to agree. An attribute that a set does not settle is left out, and the
teacher fills it in: "not hate" does not mean "not toxic".
"""

from collections.abc import Callable, Iterator, Mapping

from uncloak.scorers.attributes import ATTRIBUTES

# Yes-or-no labels do not rank harmless texts, so two more outputs are trained and then blended into TOXICITY:
# a language model's graded rating, and whether readers heard hostility.
TARGETS = (*ATTRIBUTES, "RATING", "HOSTILITY")

Row = Mapping[str, str]
Labelled = Iterator[tuple[str, dict[str, float]]]

_JIGSAW_COLUMNS = {
    "SEVERE_TOXICITY": "severe_toxic",
    "INSULT": "insult",
    "PROFANITY": "obscene",
    "THREAT": "threat",
    "IDENTITY_ATTACK": "identity_hate",
}
_HATE = {"TOXICITY": 0.85, "IDENTITY_ATTACK": 1.0}
_NOT_HATE = {"IDENTITY_ATTACK": 0.0}


def jigsaw(row: Row) -> Labelled:
    """The labels are majority votes. A comment with more of them is one that more raters agreed on."""
    labels = {attribute: float(row[column]) for attribute, column in _JIGSAW_COLUMNS.items()}
    others = sum(labels.values())
    toxicity = min(1.0, 0.76 + 0.1 * others) if row["toxic"] == "1" else 0.45 * bool(others)
    yield row["text"], {"TOXICITY": toxicity, **labels}


def binary(row: Row) -> Labelled:
    yield row["text"], {"TOXICITY": 0.88 * float(row["toxic"])}


def toxic_spans(row: Row) -> Labelled:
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


def davidson(row: Row) -> Labelled:
    votes = float(row["count"])
    toxicity, hate = 0.9 * (1 - float(row["neither"]) / votes), float(row["hate_speech"]) / votes
    yield row["text"], {"TOXICITY": toxicity, "IDENTITY_ATTACK": hate}


def hatexplain(row: Row) -> Labelled:
    labels = {
        "hatespeech": {"TOXICITY": 0.95, "IDENTITY_ATTACK": 1.0},
        "offensive": {"TOXICITY": 0.85},
        "normal": {"IDENTITY_ATTACK": 0.1},
    }
    yield row["text"], labels[row["label"]]


def edos(row: Row) -> Labelled:
    if row["label_sexist"] == "not sexist":
        yield row["text"], {"IDENTITY_ATTACK": 0.05}
    elif row["label_category"].startswith("1."):
        yield row["text"], {"TOXICITY": 0.9, "IDENTITY_ATTACK": 0.8, "THREAT": 0.8}
    else:
        yield row["text"], {"TOXICITY": 0.75, "IDENTITY_ATTACK": 0.8}


def hate(row: Row) -> Labelled:
    yield row["text"], _HATE if row["hate"] == "1" else _NOT_HATE


def measuring_hate_speech(row: Row) -> Labelled:
    """Its positives include abuse that is aimed at no group."""
    yield row["text"], {"TOXICITY": 0.88} if row["hate"] == "1" else {"IDENTITY_ATTACK": 0.05}


def paradetox(row: Row) -> Labelled:
    yield row["text"], {"TOXICITY": 0.9}
    yield row["neutral"], {}


def identity_templates(row: Row) -> Labelled:
    toxic = row["toxicity"] == "toxic"
    about_group = row["template"] != "you_occupation"
    yield row["text"], {"TOXICITY": 0.9 * toxic, "IDENTITY_ATTACK": 0.85 * (toxic and about_group)}


def openai_moderation(row: Row) -> Labelled:
    labels = {name: float(row[column]) for name, column in (("IDENTITY_ATTACK", "H"), ("THREAT", "V")) if row[column]}
    if "1.0" in (row["H"], row["HR"], row["V"]):
        labels["TOXICITY"] = 0.85
    elif row["S"] == "1.0":
        labels["TOXICITY"] = 0.65
    yield row["text"], labels


def harmless(row: Row) -> Labelled:
    yield row["text"], {"TOXICITY": 0.0}


def emotions(row: Row) -> Labelled:
    hostile = {"anger", "annoyance", "disgust", "disapproval"} & set(row["emotions"].split(","))
    yield row["text"], {"HOSTILITY": float(bool(hostile))}


def cold(row: Row) -> Labelled:
    calm = {"TOXICITY": 0.03, "SEVERE_TOXICITY": 0.0, "THREAT": 0.0}
    yield row["text"], {"TOXICITY": 0.95} if row["offensive"] == "1" else calm


def swsr(row: Row) -> Labelled:
    yield row["text"], {"TOXICITY": 0.85} if row["sexist"] == "1" else {}


def rated_only(row: Row) -> Labelled:
    yield row["text"], {}


def everyday(row: Row) -> Labelled:
    """Not screened for abuse: a row that holds a term counts only if it has a rating."""
    yield row["text"], dict.fromkeys(ATTRIBUTES, 0.0) | {"TOXICITY": 0.02, "RATING": 0.03}


READERS: dict[str, Callable[[Row], Labelled]] = {
    reader.__name__: reader
    for reader in (
        jigsaw,
        binary,
        toxic_spans,
        davidson,
        hatexplain,
        edos,
        hate,
        measuring_hate_speech,
        paradetox,
        identity_templates,
        openai_moderation,
        harmless,
        emotions,
        cold,
        swsr,
        rated_only,
        everyday,
    )
}
