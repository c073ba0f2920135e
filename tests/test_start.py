"""A new process imports only what its first text needs."""

import subprocess
import sys

import pytest

NEEDLESS = {"uncloak.attacks", "uncloak.batch.run", "uncloak.policy.rules", "uncloak.restoration.han"}


@pytest.mark.parametrize(
    ("program", "needless"),
    [
        ("import uncloak; uncloak.score('you 1d10t')", {"pydantic", "typer"}),
        ("from uncloak.cli.main import main; assert not main(['score', 'you 1d10t'])", {"uncloak.cli.serve"}),
    ],
)
def test_one_text_imports_little(program, needless):
    program += "; import sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, encoding="utf-8")
    assert (NEEDLESS | needless) & set(run.stdout.split()) == set()
