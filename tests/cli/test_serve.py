import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from uncloak.server import run


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--key", ""], "--key must be"),
        (["--key", "clé"], "--key must be"),
        (["--public-url", "forum.test/uncloak"], "--public-url must be"),
        (["--cors-origin", "https://forum.test/page"], "--cors-origin must be"),
        (["--feedback", "feedback.csv"], "must end in .jsonl"),
        (["--feedback", "nowhere/feedback.jsonl"], "No such file"),
        (["--flag-threshold", "80"], "from 0 to 1"),
        (["--terms", "nowhere.txt"], "nowhere.txt"),
        (["--allow", "-"], "must be a file"),
    ],
)
def test_a_bad_setting_is_one_line(cli, flags, cause):
    status, _, errors = cli("serve", "--port", 0, *flags)
    assert (status, errors.count("\n")) == (1, 1)
    assert cause in errors


def test_a_bad_variable_is_named(cli, monkeypatch):
    monkeypatch.setenv("UNCLOAK_PORT", "many")
    status, _, errors = cli("serve")
    assert status == 2
    assert "UNCLOAK_PORT" in errors


def test_a_port_that_is_taken(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, errors = cli("serve", "--port", taken.getsockname()[1])
    assert status == 1
    assert "cannot listen on 127.0.0.1 port" in errors


@pytest.mark.parametrize(
    ("flags", "warned"), [([], False), (["--host", "0.0.0.0"], True), (["--host", "0.0.0.0", "--key", "k"], False)]
)
def test_it_warns_when_it_is_open_with_no_keys(cli, monkeypatch, flags, warned):
    def bound_and_deaf(settings):
        (unready := socket.socket()).bind((settings.host, 0))
        return unready

    monkeypatch.setattr(run, "listen", bound_and_deaf)
    monkeypatch.setattr(run, "_run_one", lambda *_: None)
    assert ("since it has no keys" in cli("serve", *flags)[2]) == warned


def test_help_loads_no_part_of_the_web_stack():
    code = (
        "import sys; from uncloak.cli.main import main; main(['--help']);"
        "sys.exit(bool({'starlette', 'uvicorn', 'prometheus_client'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_manual_lists_every_flag(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    manual = (Path(__file__).parents[2] / "docs" / "server.md").read_text(encoding="utf-8")
    variables = re.findall(r"UNCLOAK_(\w+)", cli("serve", "--help")[1])
    documented = re.findall(r"`(--[\w-]+)", "".join(re.findall(r"^\| `--.*? \|", manual, re.M)))
    assert sorted(documented) == sorted("--" + name.lower().replace("_", "-") for name in variables) != []
