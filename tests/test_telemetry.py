"""ONNX Runtime's telemetry stays off. When it is on, it stores a device id in the home folder as it is imported."""

import os
import subprocess
import sys

import pytest

PROGRAMS = {
    "library": "import uncloak; uncloak.score('you 1d10t'); uncloak.restore('你这个废雾')",
    "own use after ours": "import uncloak, onnxruntime",
    "workers": "from uncloak.cli.main import main; assert not main('score -i in.txt -o out.csv --workers 2'.split())",
    "spark's executors": "import uncloak.spark, onnxruntime",
    "server": "import uncloak.server.run, onnxruntime",
    "training": "import uncloak.training.finetune, onnxruntime",
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_no_device_id_is_stored(program, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (tmp_path / "in.txt").write_text("hello\n" * 600)
    # A build server's variables turn the telemetry off too, and would hide a fault.
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH", "SYSTEMROOT")}
    subprocess.run([sys.executable, "-c", program], check=True, cwd=tmp_path, env=kept | {"HOME": str(home)})
    assert [path for path in home.rglob("*") if path.is_file()] == []
