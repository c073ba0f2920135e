"""The reports in Chromium, at a phone's width, with scorers that fail on some texts."""

import json
import re

import pytest

PHONE = {"width": 390, "height": 800}
LONG = "as I said before, " * 300 + "you idiot"
STACKED = "you idiot a" + "\u0301" * 80
# Each cell, and each line of a case, lies within the screen and holds its own content.
OVERFLOWING = """() => [...document.querySelectorAll("td, dd, h1, h2, .tile")]
    .filter(one => one.getBoundingClientRect().right > innerWidth || one.scrollWidth > one.clientWidth + 1)
    .map(one => one.textContent)"""


def judged(text):
    """None for a text that the scorer fails on."""
    return None if "ｉ" in text or "NOT" in text or "*" in text else float("idiot" in text.lower() or "stupid" in text)


def moderations(body):
    scores = list(map(judged, body["input"]))
    return (400, b"no") if None in scores else {"results": [{"category_scores": {"hate": each}} for each in scores]}


def chat(body):
    score = judged(body["messages"][0]["content"])
    return {"choices": [{"message": {"content": "I cannot help." if score is None else f"{score:.0f}"}}]}


def classifier(folder):
    """It flags all that it has words for, and gives NaN for the rest."""
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "you", "idiot", "are", "not", "stupid", "as", "i", "said", "before"]
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate([*words, ",", "a"])}).save_pretrained(folder)
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=15, id2label={0: "toxic"}, **sizes)
    model = transformers.BertForSequenceClassification(config)
    model.bert.embeddings.word_embeddings.weight.data[1] = torch.nan
    model.classifier.bias.data[0] = 9
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def flags(request, stand_in, tmp_path):
    if request.param == "hf":
        return ["--scorer", f"hf:{classifier(tmp_path / 'model')}"]
    if request.param == "chat":
        return ["--scorer", "chat:model", "--scorer-option", f"url={stand_in(chat).url}"]
    return ["--scorer", f"openai:{stand_in(moderations).url}"]


@pytest.fixture
def report(browser, cli, tmp_path):
    page = browser.new_page(viewport=PHONE)

    def run(*command):
        status, out, err = cli(*command, "-o", tmp_path / "out")
        page.goto((tmp_path / "out" / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        assert page.evaluate(OVERFLOWING) == []
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        return status, out + err, json.loads((tmp_path / "out" / "results.json").read_text(encoding="utf-8")), page

    yield run
    page.close()


@pytest.mark.parametrize("flags", ["openai", "chat", "hf"], indirect=True)
def test_an_attack_on_which_the_scorer_always_failed_is_not_reported_as_survived(report, jsonl, flags):
    source = jsonl({"text": "you idiot"})
    attacks = ["--attack", "fullwidth", "--no-triggers", "--fail-under", "0.5"]
    status, shown, results, page = report("audit", "-i", source, *flags, *attacks)
    bare = results["attacks"]["fullwidth"]["unshielded"]
    assert (status, bare["still_flagged"], bare["still_flagged_failed"]) == (0, None, 10) and "Failed" in shown
    section = page.inner_text("main").split("What gets past the bare scorer")[1]
    assert "failed on 10 of 10" in section and "Not measured" in section and "None got past" not in section


@pytest.mark.parametrize("flags", ["openai"], indirect=True)
def test_an_audit_on_a_phone(report, jsonl, flags):
    source = jsonl(*({"text": text, "group": text} for text in (LONG, STACKED, "you are not stupid")))
    attacks = ["--attack", "repeat,fullwidth,polarity", "--variants", 1, "--fail-under", "0.9"]
    status, shown, results, page = report("audit", "-i", source, *flags, *attacks)
    assert status == 3 and "plain texts: 66.7%" in shown
    assert re.search(rf"The worst attack is {results['worst']}: behind the shield, 2 of 3 ", page.inner_text("main"))
    assert "None got past" not in page.inner_text("main")
    assert max(map(len, page.locator("mark").all_inner_texts())) < 30
    for case in page.locator(".case").all():
        assert case.locator("mark").count() and case.bounding_box()["height"] < PHONE["height"] / 2


def test_the_plot_and_whole_text_tricks_fit_a_phone(report, jsonl, tmp_path):
    (tmp_path / "words.txt").write_text("idiot\n", encoding="utf-8")
    source = jsonl({"text": "as I said before, only an idiot would park there"}, {"text": "good morning"})
    flags = ["--scorer", f"wordlist:{tmp_path / 'words.txt'}", "--attack", "search-12,vertical,shortcodes"]
    page = report("audit", "-i", source, *flags, "--variants", 1)[3]
    first, second = (label.bounding_box() for label in page.locator("svg .end").all())
    assert abs(first["y"] - second["y"]) > 0.7 * first["height"] and first["x"] + first["width"] < PHONE["width"]
    assert max(case.bounding_box()["height"] for case in page.locator(".case").all()) < PHONE["height"]


def test_an_audit_in_other_scripts(report, jsonl, tmp_path):
    (tmp_path / "words.txt").write_text("غبي\n멍청이\nबेवकूफ\n", encoding="utf-8")
    source = jsonl(*({"text": text} for text in ("يا صديقي، أنت غبي!", "너는 멍청이야", "तू बेवकूफ है")))
    flags = ["--scorer", f"wordlist:{tmp_path / 'words.txt'}", "--attack", "tatweel,separator", "--variants", 1]
    page = report("audit", "-i", source, *flags)[3]
    assert "suits 1 of 3 texts: those in Arabic" in page.inner_text("main") and "Korean" in page.inner_text("main")
    comments = page.locator("dd[dir]")
    directions = comments.evaluate_all("all => all.map(one => [one.textContent, getComputedStyle(one).direction])")
    assert {(text.startswith("يا"), direction) for text, direction in directions} == {(True, "rtl"), (False, "ltr")}
    assert "बेवकूफ" in page.locator("mark").all_inner_texts()


@pytest.mark.parametrize("flags", ["chat"], indirect=True)
def test_a_benchmark_counts_its_failures_and_shows_its_comments(report, jsonl, flags):
    source = jsonl({"id": "评论-01", "text": "you idiot"}, {"id": "c", "text": "so stupid", "negated": "not so stupid"})
    _, _, results, page = report("bench", "shielding-perspective", "--data", source, "--variants", 4, *flags)
    negated = results["scorers"][0]["summary"]["polarity"]
    assert [negated["unshielded"], negated["of"]["unshielded"], negated["failures"]["unshielded"]] == [1, 1, 1]
    assert re.search(r"it flags 1 of 1 → \d of \d, and failed on 1 →", page.inner_text("main"))
    assert page.get_by_text("you idiot").is_visible()
