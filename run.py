"""Runs uncloak from a clone, and sets up a virtual environment in .venv first if it has to.

python3 run.py score "some text"    any uncloak command
python3 run.py test                 the tests
"""

import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    stamp = VENV / f"installed-{extra or 'plain'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {VENV} …", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    project = f".[{extra}]" if extra else "."
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", project]
    done = subprocess.run(pip, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}The installation failed.")
    stamp.write_text(wanted)


def extras(arguments: list[str]) -> list[str]:
    """Those that the flags call for. What a text says installs nothing."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = [(flag, words[index + 1]) for index, flag in enumerate(words[:-1]) if flag.startswith("-")]
    kinds = {value.partition(":")[0] for flag, value in given if flag == "--scorer"}
    remote = any(flag == "--scorer-option" and re.match(r"(\d+:)?url=", value) for flag, value in given)
    needed = {
        "train": words[:1] == ["train"],
        "papers": words[:1] == ["bench"],
        "parquet": any(re.search(r"(^|\.)(parquet|pq)(\.|/?$)", value, re.I) for _, value in given),
        "baselines": "--baseline" in words,
        "hf": "hf" in kinds or ("chat" in kinds and not remote),
    }
    return [extra for extra, wanted in needed.items() if wanted]


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("uncloak needs Python 3.11 or later.")
    command = arguments[0] if arguments else ""
    install("test" if command == "test" else ",".join(extras(arguments)))
    if command == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", *(arguments[1:] or IN_PARALLEL)], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "uncloak", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
