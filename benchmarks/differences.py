"""Shows every text whose restoration differs between two commits.

python benchmarks/differences.py OLD [NEW] [--texts FILE]

Without NEW, it is the working tree. Without a file, which needs a column `text`, the texts are the gate's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import gate

ROOT = Path(__file__).parents[1]


def restored(commit: str | None, texts: Path, scratch: Path) -> list[dict[str, str]]:
    scratch.mkdir()
    if commit:
        archive = subprocess.run(["git", "archive", commit, "src"], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x"], cwd=scratch, input=archive.stdout, check=True)
    environment = os.environ | {"PYTHONPATH": str((scratch if commit else ROOT) / "src")}
    command = [sys.executable, "-m", "uncloak", "restore", "-i", str(texts), "-o", str(scratch / "out.jsonl")]
    subprocess.run(command, env=environment, check=True)
    with (scratch / "out.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("--texts", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        texts = given.texts or Path(folder, "gate.jsonl")
        if not given.texts:
            texts.write_text("".join(json.dumps({"text": case.text}) + "\n" for case in gate.cases()))
        old, new = restored(given.old, texts, Path(folder, "old")), restored(given.new, texts, Path(folder, "new"))
    pairs = [(before, after) for before, after in zip(old, new, strict=True) if before["restored"] != after["restored"]]
    for before, after in pairs:
        print(f"  {before['text']!r}\n- {before['restored']!r}\n+ {after['restored']!r}\n")
    print(f"{len(pairs):,} of {len(old):,} texts differ")


if __name__ == "__main__":
    main()
