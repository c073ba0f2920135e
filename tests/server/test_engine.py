import errno
import gc
import random
import tracemalloc
import weakref

import pytest

from uncloak.server.engine import Engine
from uncloak.server.lists import read_lists
from uncloak.server.scoring import Question
from uncloak.server.settings import Settings


@pytest.fixture
def terms(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text("text,min_score\nzorblat,0.7\n")
    return path


def finished(work):
    try:
        while True:
            next(work)
    except StopIteration as done:
        return done.value[0]


def scoring(engine, texts):
    return engine.score(list(map(Question, texts)), lambda result: result.scores["TOXICITY"])


def reload(engine):
    engine.poll()
    engine.poll()


def toxicity(engine, text):
    return finished(scoring(engine, [text]))[0]


def test_a_running_server_follows_its_lists(serve, keywords, terms, tmp_path, eventually, logged):
    allow = tmp_path / "allow.txt"
    allow.write_text("")
    server = serve(scorer=keywords, terms=(terms,), allow=(allow,))
    assert (server.toxicity("z0rblat"), server.toxicity("Read The Idiot")) == (0.7, 0.95)
    terms.write_text("text,min_score\nzorblat,high\n")
    eventually(lambda: "the old ones stay in force" in logged())
    assert "terms.csv, line 2" in logged()
    assert server.toxicity("z0rblat") == 0.7
    allow.write_text("The Idiot\n")
    terms.write_text("text,min_score\nzorblat,0.8\n")
    eventually(lambda: (server.toxicity("z0rblat"), server.toxicity("Read The Idiot")) == (0.8, 0.05))


def test_a_list_is_read_only_once_it_keeps_still(keywords, terms):
    settings = Settings(scorer=keywords, terms=(terms,))
    engine = Engine(settings, read_lists(settings))
    for content in ("", "text,min_score\n", "text,min_score\nzorblat,0.85\n"):
        terms.write_text(content)
        engine.poll()
        assert toxicity(engine, "zorblat") == 0.7
    engine.poll()
    assert toxicity(engine, "zorblat") == 0.85


def test_a_worker_that_starts_after_a_list_is_lost_has_the_first_one(keywords, terms, logged):
    settings = Settings(scorer=keywords, terms=(terms,))
    lists = read_lists(settings)
    terms.unlink()
    engine = Engine(settings, lists)
    for _ in range(3):
        engine.poll()
    assert toxicity(engine, "zorblat") == 0.7
    assert logged().count("the old ones stay in force") == 1


def test_one_request_keeps_the_lists_that_it_began_with(keywords, terms):
    settings = Settings(scorer=keywords, terms=(terms,))
    engine = Engine(settings, read_lists(settings))
    work = scoring(engine, ["zorblat"] * 200)
    next(work)
    terms.write_text("")
    reload(engine)
    assert finished(work) == [0.7] * 200
    assert toxicity(engine, "zorblat") == 0.05


def test_a_list_that_failed_for_a_passing_cause_is_tried_again(keywords, terms, logged, monkeypatch):
    settings = Settings(scorer=keywords, terms=(terms,))
    engine, tries = Engine(settings, read_lists(settings)), []

    def no_files_left(settings, folder):
        tries.append(settings)
        raise OSError(errno.EMFILE, "Too many open files")

    terms.write_text("text,min_score\nzorblat,0.85\n")
    with monkeypatch.context() as patch:
        patch.setattr("uncloak.server.communities.read_folder", no_files_left)
        for _ in range(100):
            engine.poll()
    assert 3 < len(tries) < 10
    assert logged().count("Too many open files") == 1
    for _ in range(40):
        engine.poll()
    assert toxicity(engine, "zorblat") == 0.85


def test_reloading_frees_the_old_shield_and_its_tables(keywords, terms):
    dice = random.Random(0)
    settings = Settings(scorer=keywords, terms=(terms,))
    engine, shields = Engine(settings, read_lists(settings)), []

    def held_after_a_reload():
        words = ["".join(chr(dice.randrange(0x4E00, 0x6000)) for _ in range(3)) for _ in range(60)]
        terms.write_text("\n".join(["text", *words]), encoding="utf-8")
        reload(engine)
        assert toxicity(engine, f"你是{words[0]}, z0rblat") > 0.5
        shields.append(weakref.ref(next(scoring(engine, ["hello"])).shield))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after_a_reload()  # which loads what all shields share
    tracemalloc.start()
    try:
        one, *_, last = (held_after_a_reload() for _ in range(4))
    finally:
        tracemalloc.stop()
    assert [shield() is None for shield in shields] == [True] * 4 + [False]
    assert last < 2 * one
