"""What a text or a word list can cost. Work is counted in calls and memory in blocks, so no test needs a clock."""

import cProfile
import gc
import sys
from itertools import islice, product
from random import Random

import pytest

from uncloak import Shield
from uncloak.hanzi.characters import emoji_readings
from uncloak.languages import pack
from uncloak.restoration.han import restorer
from uncloak.restoration.han.restorer import HanRestorer, plain_text
from uncloak.restoration.han.triage import Doubts

PROSE = "我们明天下午一起去图书馆复习功课，然后在学校附近吃晚饭。这家公司的产品质量不错，但是售后服务的态度实在太差了。"
COSTLY = {
    "animals": "你🐶🐴🌿" * 20,
    "any emoji": "你" + "".join(Random(0).sample(sorted(emoji_readings()), 80)),
    "initials": "你sbzd" * 16,
    "pinyin": "你xianxian" * 9,
    "crowded sounds": "".join(Random(0).choices("是事市时十使世实式识一意以已易", k=80)),
    "stars": "你*妈*" * 20,
    "separators": "是.时.一.意." * 10,
}


def silent(texts):
    return [0.0] * len(texts)


@pytest.fixture(scope="module")
def engine():
    return HanRestorer(pack("zh"), ())


def calls_a_character(engine, text):
    def read():
        engine.repair(text)
        engine.retyped(text, plain_text(text))

    read()  # loads the tables
    with cProfile.Profile() as profile:
        read()
    return sum(entry.callcount for entry in profile.getstats()) / len(text)


@pytest.mark.parametrize("name", COSTLY)
def test_no_character_costs_many_times_what_doubted_prose_does(engine, name, monkeypatch):
    monkeypatch.setattr(engine, "_triage", lambda text: Doubts(bytearray([True] * len(text)), True))
    assert calls_a_character(engine, COSTLY[name]) < 8 * calls_a_character(engine, PROSE)


def test_a_character_costs_no_more_in_a_long_text(engine):
    assert calls_a_character(engine, COSTLY["animals"] * 5) < 1.1 * calls_a_character(engine, COSTLY["animals"])


def test_a_long_text_holds_the_lattice_of_one_window_at_a_time(engine, monkeypatch):
    monkeypatch.setattr(restorer, "_WINDOW", 100)
    monkeypatch.setattr(restorer, "_MARGIN", 10)
    blocks, measure = [], restorer.measure

    def counting(*arguments):
        blocks.append(sys.getallocatedblocks())
        return measure(*arguments)

    def most_blocks(text):
        gc.collect()
        blocks[:] = [sys.getallocatedblocks()]
        engine.repair(text)
        return max(blocks) - blocks[0]

    monkeypatch.setattr(restorer, "measure", counting)
    short = COSTLY["animals"] * 3
    engine.repair(short)
    assert most_blocks(short * 5) < 2 * most_blocks(short)


@pytest.mark.parametrize("shift", range(-3, 2))
def test_a_disguise_where_two_windows_meet_is_restored_once(engine, shift):
    before = "。" * (restorer._WINDOW + shift - 3) + "你这个"
    edits = [repair.edit for repair in engine.repair(before + "fei wu" + "。" * 200)]
    assert [(edit.start, edit.original, edit.replacement) for edit in edits] == [(len(before), "fei wu", "废物")]


def test_a_discarded_shield_leaves_nothing_of_its_terms():
    def blocks_after_a_shield(first):
        characters = "甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳午未申酉戌亥金木水火土龘"
        terms = [first + "".join(rest) for rest in islice(product(characters, repeat=3), 20_000)]
        text = f"这个问提很难，我不知到怎么回达{first}甲.乙.丙 sb 🐶"
        assert f"{first}甲乙丙" in [match.term for match in Shield(silent, terms).score(text).terms]
        del terms
        gc.collect()
        return sys.getallocatedblocks()

    loaded = blocks_after_a_shield("天")
    assert blocks_after_a_shield("地") - loaded < 2_000
