import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("builder", "arguments", "missing", "extra"),
    [
        ("chinese.tables", ["."], "opencc", "tables,train"),
        ("tables", ["sv", "--data", "."], "wordfreq", "tables"),
        ("decision.__main__", ["--data", "."], "sklearn", "train"),
    ],
)
def test_without_its_extra_a_builder_names_it(tmp_path, builder, arguments, missing, extra):
    code = f"import sys; sys.modules['{missing}'] = None; from uncloak.training.{builder} import main; main()"
    (tmp_path / "world").mkdir()
    (tmp_path / "world" / "parallel.csv.gz").write_bytes(b"")
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert f"needs {missing}" in done.stderr and f".[{extra}]" in done.stderr
