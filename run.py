"""Runs uncloak from a clone, and sets up a virtual environment in .venv first if it has to.

python3 run.py score "some text"    any uncloak command
python3 run.py test                 the tests
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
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


def extras(command: str, line: str) -> list[str]:
    needed = {
        "train": command == "train",
        "papers": command == "bench",
        "parquet": "parquet" in line,
        "baselines": "--baseline" in line,
        "hf": " hf:" in line or (" chat:" in line and " url=" not in line),
    }
    return [extra for extra, wanted in needed.items() if wanted]


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("uncloak needs Python 3.11 or later.")
    command = arguments[0] if arguments else ""
    install("test" if command == "test" else ",".join(extras(command, " ".join(arguments))))
    if command == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "uncloak", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
