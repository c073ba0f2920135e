"""Rebuilds the tables of Chinese: `python -m uncloak.training.chinese.tables DATA_FOLDER`.

It needs Debian's sunpinyin-data, sunpinyin-utils, unicode-data and unicode-cldr-core.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from uncloak.errors import InputError, to_install
from uncloak.hanzi.terms import categories
from uncloak.resources import CHINESE, read_rows, read_toml
from uncloak.training.corpus import read_corpus
from uncloak.training.recipe import read_recipe
from uncloak.training.written import written_rows

# For each source, its weight in the table of pairs, and how often the network reads it. Text from a model, or about
# hotels and sights, is plentiful and unlike a comment.
_USES = {
    "smilechat": (0.2, 1.5),
    "crosswoz": (0.2, 0.45),
    "kdconv": (0.4, 2.25),
    "reviews": (0.6, 3.75),
    "cped": (1.0, 6.0),
    "lccc": (1.0, 7.5),
    "written": (1.5, 10.5),
}
_FORUM_USE = (1.0, 9.0)


def _texts(data: Path, use: int) -> Iterator[tuple[str, float]]:
    for row in read_corpus(data, read_recipe(CHINESE / "recipe.toml")):
        yield row.text, _USES.get(row.source, _FORUM_USE)[use]
    yield from ((row.text, _USES["written"][use]) for row in written_rows("zh"))


def _build(arguments: argparse.Namespace) -> None:
    from uncloak.training.chinese.characters import write_characters, write_traditional
    from uncloak.training.chinese.context import write_context
    from uncloak.training.chinese.language import write_language
    from uncloak.training.rebuild import pretrained

    write_traditional(CHINESE)
    write_characters(arguments.unicode, CHINESE)
    modern = [word for row in read_rows(CHINESE / "modern.txt") for word in row]
    write_language(arguments.open_gram, _texts(arguments.data, 0), [*modern, *categories()], CHINESE)
    write_context(_texts(arguments.data, 1), pretrained(read_toml(CHINESE / "recipe.toml")["base"], CHINESE), CHINESE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recipe.toml describes")
    parser.add_argument("--unicode", type=Path, default="/usr/share/unicode", help="holds Unihan, and cldr/")
    parser.add_argument("--open-gram", type=Path, default="/usr/lib/x86_64-linux-gnu/sunpinyin/data")
    try:
        _build(parser.parse_args())
    except ModuleNotFoundError as error:
        sys.exit(f"building the tables of Chinese needs {error.name}: {to_install('tables,train')}")
    except (InputError, FileNotFoundError) as error:
        sys.exit(f"{error}. --help says what is needed")


if __name__ == "__main__":
    main()
