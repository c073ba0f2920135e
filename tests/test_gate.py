"""Restoring may not fall under a floor for any kind of text in benchmarks/gate.py."""

import gate

FLOORS = {
    "en clean": 0.99,
    "en any word": 0.78,
    "en obfuscation-50": 0.95,
    "en obfuscation-99": 0.97,
    "en lookalike": 0.95,
    "en separator": 0.97,
    "en invisible": 0.97,
    "en repeat": 0.97,
    "en mask": 0.9,
    "en accent": 0.93,
    "en markup": 0.97,
    "en spelling": 0.88,
    "en glued": 0.9,
    "en code": 0.9,
    "en tags": 0.8,
    "zh clean": 0.98,
    "zh homophone-keywords": 0.73,
    "zh emoji-keywords": 0.83,
    "zh pinyin": 0.83,
    "zh separator": 0.86,
    "zh split": 0.83,
    "zh code": 0.7,
    "zh tags": 0.28,
}


def test_every_kind_holds_its_floor():
    shares = gate.shares()
    assert {kind: shares[kind] for kind, floor in FLOORS.items() if shares[kind] < floor} == {}
