import os

import pytest

from uncloak import cores


@pytest.mark.parametrize(
    ("quota", "count"), [("150000 100000", 2), ("max 100000", 8), ("9900000 100000", 8), (None, 8)]
)
def test_a_container_has_the_cores_of_its_quota(tmp_path, monkeypatch, quota, count):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(cores, "_QUOTA", tmp_path / "cpu.max")
    if quota:
        (tmp_path / "cpu.max").write_text(quota + "\n")
    assert cores.cores.__wrapped__() == count
