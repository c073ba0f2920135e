import subprocess
import sys


def test_without_its_extras_the_builder_names_them(tmp_path):
    code = "import sys; sys.modules['opencc'] = None; from uncloak.training.chinese.tables import main; main()"
    done = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "needs opencc" in done.stderr and ".[tables,train]" in done.stderr
