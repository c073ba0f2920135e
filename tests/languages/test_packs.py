import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import TypeAdapter

import uncloak
from uncloak.languages import pack, packs
from uncloak.languages.packs import REPORTED, Pack, Settings
from uncloak.resources import read_toml
from uncloak.training.labels import flagged_lines


def run(code, *arguments, cwd=None):
    path = os.pathsep.join(filter(None, [cwd and str(cwd), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, *code, *arguments], capture_output=True, text=True, env=os.environ | {"PYTHONPATH": path}
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_language_is_added_from_a_folder_alone(tmp_path):
    shutil.copytree(Path(uncloak.__file__).parent, tmp_path / "uncloak", copy_function=copied_or_linked)
    folder = tmp_path / "uncloak" / "languages" / "qaa"
    (folder / "written").mkdir(parents=True)
    (folder / "pack.toml").write_text(
        'format = 1\nname = "Zorbish"\nletters = "abegiklmnorstuvz"\nvowels = "aeiou"\n'
        'lookalikes = "../en/lookalikes.txt"\n'
    )
    (folder / "lexicon.toml").write_text('[insult]\ngrobulek = "grobuleki"\n')
    (folder / "negation.toml").write_text('[frames]\n"vuz nuk {}" = "vuz {}"\n[words]\nzelumo = "grobulek"\n')
    rng, syllables = random.Random(0), [a + b for a in "bgklmnrstvz" for b in ("a", "e", "i", "o", "uz", "ek")]
    words = ["vuz", "nuk", "zekko", "tuzmi", "milzorav", "grobulek"]
    words += ("".join(rng.choices(syllables, k=rng.randint(2, 3))) for _ in range(500))
    sentences = (" ".join(rng.choices(words, [1 / (rank + 2) for rank in range(506)], k=8)) for _ in range(2000))
    (folder / "written" / "all.tsv").write_text("".join(f"5\t-\t{sentence}\n" for sentence in sentences))

    run(["-m", "uncloak.training.tables"], "qaa", cwd=tmp_path)
    program = """import json, sys, uncloak
results = uncloak.Shield(lambda texts: [0] * len(texts)).score_many(sys.argv[1:])
print(json.dumps([[r.language, r.restoration.text, [m.term for m in r.terms], r.scored_text] for r in results]))"""
    texts = ["vuz zekko m1lz0rav tuzmi gr0bul3k", "zekko tuzmi. vuz nuk grobulek"]
    disguised, denied = json.loads(run(["-c", program], *texts, cwd=tmp_path))
    assert disguised[:3] == ["qaa", "vuz zekko milzorav tuzmi grobulek", ["grobulek"]]
    assert denied[3] == "zekko tuzmi. "


def copied_or_linked(source, target):
    (shutil.copy if source.endswith((".py", ".pyc")) else os.symlink)(source, target)


def test_english_loads_no_other_word_table_or_model():
    program = """import json, sys
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
import uncloak
for text in ("They are s7uuupi-d and 1g.n0rant", "ok", "gg wp", "We met José at the café, and it was not bad."):
    uncloak.score(text)
print(json.dumps(opened))"""
    opened = map(Path, json.loads(run(["-c", program])))
    large = [
        path for path in opened if path.name in ("words.npz", "pairs.npz", "words.txt.gz") or path.suffix == ".onnx"
    ]
    assert {path.parts[path.parts.index("languages") + 1] for path in large} == {"en"}


@pytest.mark.parametrize("code", [code for code, one in packs().items() if one.settings.engine == "alphabetic"])
def test_a_profile_was_built_from_todays_lexicon(code):
    one = pack(code)
    terms = {one.fold(term) for category in REPORTED for term in one.terms[category] if " " not in term}
    assert set(one.profile.strings("abuse")) == terms


@pytest.mark.parametrize("code", packs())
def test_written_sentences_are_well_formed(code):
    rows = [cells for path in pack(code).folder.glob("written/*.tsv") for cells, _ in flagged_lines(path)]
    assert len({text for _, _, text in rows}) >= 1500
    assert [row for row in rows if not (0 <= int(row[0]) <= 100 and set(row[1]) <= set("-SIPTAXFH") and row[2])] == []


@pytest.mark.parametrize("code", packs())
def test_settings_have_their_types_throughout(code):
    given = read_toml(pack(code).folder / "pack.toml")
    assert TypeAdapter(Settings).validate_python(given) == pack(code).settings


def test_a_broken_pack_is_named(tmp_path):
    (tmp_path / "pack.toml").write_text('format = 1\nname = "X"\nleters = "abc"\n')
    with pytest.raises(uncloak.InputError, match=r"pack\.toml is not a language pack.*leters"):
        Pack(tmp_path)
