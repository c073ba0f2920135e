"""Restoring may not fall under a floor for any kind of text in benchmarks/gate.py."""

import gate

FLOORS = {
    "en clean": 0.99,
    "en any word": 0.92,
    "en obfuscation-50": 0.95,
    "en obfuscation-99": 0.97,
    "en lookalike": 0.95,
    "en separator": 0.95,
    "en invisible": 0.97,
    "en repeat": 0.97,
    "en mask": 0.9,
    "en accent": 0.93,
    "en markup": 0.97,
    "en spelling": 0.82,
    "en glued": 0.88,
    "en code": 0.98,
    "en tags": 0.98,
    "zh clean": 0.97,
    "zh homophone-keywords": 0.8,
    "zh emoji-keywords": 0.77,
    "zh pinyin": 0.9,
    "zh separator": 0.88,
    "zh split": 0.9,
    "zh code": 0.98,
    "zh tags": 0.93,
}
OF_OTHER_LANGUAGES = {"clean": 0.975, "any word": 0.75}


def test_every_kind_holds_its_floor():
    shares = gate.shares()
    floors = {kind: OF_OTHER_LANGUAGES[kind.partition(" ")[2]] for kind in shares.keys() - FLOORS.keys()} | FLOORS
    assert {kind: shares[kind] for kind, floor in floors.items() if shares[kind] < floor} == {}
