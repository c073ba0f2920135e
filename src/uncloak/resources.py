"""Which release this is, and where its data is."""

import os
import tomllib
from pathlib import Path
from typing import Any

# ONNX Runtime reads this once, as it is imported. Without it, it reports to its maker and stores a device id. Every
# process that runs uncloak imports this module first, so workers and Spark's executors are covered too.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

VERSION = "0.1.0"
PACKS = Path(__file__).parent / "languages"
OTHER_LANGUAGES = PACKS / "others"  # profiles of those that are recognised, and have no pack
ENGLISH = PACKS / "en"
CHINESE = PACKS / "zh"


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def read_rows(path: Path) -> list[list[str]]:
    """The space-separated fields of each line that is neither empty nor a comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith("# ")]


def onnx_session(path: Path) -> Any:
    """On one thread, and holding no memory between runs."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows' own tracing, which ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
