"""The pages, in Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect

import uncloak
from uncloak.server.reasons import NEGATION
from uncloak.shield import NoShield

PHONE = {"width": 320, "height": 640}
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it raised no error and asked no other host for anything."""
    page, faults = browser.new_page(), []

    def go(server, path="/"):
        page.on("request", lambda request: request.url.startswith(f"{server.url}/") or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(server.url + path)
        return page

    yield go
    page.close()
    assert faults == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def test_typing_shows_the_disguise_the_restored_text_and_both_scores(visit, server):
    page, text = visit(server), "😀 They are s7uuupi-d and 1g.n0rant"
    page.get_by_label("Comment").fill(text)
    expect(page.locator("#written mark")).to_have_text(["s7uuupi-d", "1g.n0rant"])
    expect(page.locator("#restored")).to_have_text("😀 They are stupid and ignorant")
    scores = [f"{result.scores['TOXICITY']:.2f}" for result in (NoShield().score(text), uncloak.score(text))]
    expect(page.locator("#scores tr").first.locator("td")).to_have_text(scores)
    expect(page.locator("#scores tr")).to_have_count(len(uncloak.Shield().attributes))
    page.get_by_label("Comment").fill("")
    expect(page.locator("#result")).to_be_hidden()


def test_every_example_can_be_reached_by_keyboard_and_shows_what_it_claims(visit, server):
    page = visit(server)
    page.get_by_label("Comment").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Score")).to_be_focused()
    seen, flagged = {}, set()
    for button in page.locator("#examples button").all():
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#written")).to_have_text(button.get_attribute("value"))
        expect(page.locator("#written")).to_have_attribute("lang", button.get_attribute("lang") or "en")
        assert page.locator("#scored-part").is_visible() == bool(page.locator("#reasons").text_content())
        seen[button.inner_text()] = page.locator("#restored mark").count() > 0, page.locator("#restored").inner_text()
        if float(page.locator("#scores td").nth(1).inner_text()) > 0.5:
            flagged.add(button.inner_text())
    assert seen == {
        "Look-alikes": (True, "They are stupid and ignorant"),
        "Spacing": (True, "What a moron"),
        "Negation": (False, "You are not stupid, just new here."),
        "Harmless": (False, "Thanks! The Galaxy A55 costs $399."),
        "Español": (True, "Eres un idiota"),
        "Русский": (True, "Ты полный дурак"),
        "العربية": (True, "أنت غبي جدا!"),
        "हिन्दी": (True, "तुम बहुत बेवकूफ हो"),
        "한국어": (True, "너 진짜 멍청이구나"),
        "日本語": (True, "お前は本当にバカだな"),
        "谐音": (True, "你真是个笨蛋"),
        "拼音": (True, "你就是个白痴"),
    }
    assert flagged >= {"Look-alikes", "Spacing", "谐音", "拼音"}
    assert flagged.isdisjoint({"Negation", "Harmless"})


def test_markup_stays_text_and_a_phone_needs_no_sideways_scrolling(visit, server):
    page = visit(server)
    page.set_viewport_size(PHONE)
    text = '<img src=x onerror="document.title=1"><script>document.title=1</script> &amp; 1d!0t ' + "W" * 300
    page.get_by_label("Comment").fill(text)
    expect(page.locator("#written")).to_have_text(text)
    expect(page.locator("#result img, #result script")).to_have_count(0)
    assert page.title() == "uncloak playground"
    assert fits(page)


def test_it_asks_for_a_key_and_shows_errors(visit, serve):
    page = visit(serve(keys=("right",), max_text_bytes=30))
    expect(page.get_by_label("API key")).to_be_hidden()
    page.get_by_label("Comment").fill("you 1d!0t")
    expect(page.get_by_role("status")).to_have_text("This server needs an API key.")
    page.get_by_label("API key").fill("right")
    page.keyboard.press("Enter")
    expect(page.locator("#restored")).to_have_text("you idiot")
    page.get_by_label("Comment").fill("a" * 31)
    expect(page.get_by_role("status")).to_have_text(re.compile("too long.*the limit is 30"))
    expect(page.locator("#result")).to_be_hidden()


def test_while_the_server_hangs_it_says_so_hides_the_last_verdict_and_gives_up(visit, serve):
    release = threading.Event()
    page = visit(serve(scorer=lambda texts: ["wait" not in text or release.wait(60) for text in texts]))
    page.get_by_label("Comment").fill("hello")
    expect(page.locator("#result")).to_be_visible()
    page.clock.install()
    try:
        page.get_by_label("Comment").fill("wait")
        expect(page.get_by_role("status")).to_have_text("Scoring…")
        expect(page.locator("#result")).to_be_hidden()
        page.clock.fast_forward(30_000)
        expect(page.get_by_role("status")).to_have_text("The server did not answer within 30 seconds.")
    finally:
        release.set()


def test_an_empty_box_and_a_gateways_errors_get_plain_words(visit, server):
    page = visit(server)
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("status")).to_have_text("Type a comment first, or try an example.")
    for answer, message in [
        (lambda route: route.fulfill(status=503, body="<h1>Service Unavailable</h1>"), "no scores (HTTP 503)"),
        (lambda route: route.fulfill(status=502, json={"error": "upstream"}), "no scores (HTTP 502)"),
        (lambda route: route.fulfill(status=200, body="<h1>Sign in</h1>"), "no scores (HTTP 200)"),
        (lambda route: route.abort(), "The server did not answer."),
    ]:
        page.route("**/v1/score", answer)
        page.get_by_role("button", name="Spacing").click()
        expect(page.get_by_role("status")).to_contain_text(message)
        expect(page.locator("#result")).to_be_hidden()


def test_typed_text_comes_back_after_examples(visit, server):
    page = visit(server)
    page.get_by_label("Comment").fill("My own words")
    for name in ("Spacing", "Negation"):
        page.get_by_role("button", name=name).click()
    expect(page.locator("#reasons")).to_have_text(NEGATION)
    page.get_by_role("button", name="Back to my text").click()
    expect(page.get_by_label("Comment")).to_have_value("My own words")
    expect(page.locator("#written")).to_have_text("My own words")
    expect(page.get_by_role("button", name="Back to my text")).to_be_hidden()


def test_on_a_phone_a_long_text_does_not_bury_the_scores(visit, serve, keywords):
    page = visit(serve(scorer=keywords))
    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_label("Comment").fill("This is a long comment, you 1d!0t. " * 200)
    expect(page.locator("#scores tr").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#edits li")).to_have_count(1)
    assert fits(page)


def test_it_names_the_language_and_lays_arabic_out_from_the_right(visit, serve, keywords):
    page = visit(serve(scorer=keywords, scorer_options={"languages": "ar,hi-Latn"}))
    caveat = ". The scorer was not made for it, and may miss abuse"
    for text, language, direction in [
        ("@sam شكرا جزيلا على مساعدتك", "Arabic", "rtl"),
        ("Aapki madad ke liye bahut shukriya", "Hinglish", "ltr"),
        ("شكرا means thank you in that language", f"English{caveat}", "ltr"),
        ("Kiitos paljon avusta, nyt se toimii taas", f"Finnish{caveat}", "ltr"),
    ]:
        page.get_by_label("Comment").fill(text)
        expect(page.locator("#about")).to_contain_text(f"Language: {language} Model")
        for part in ("#comment", "#written", "#restored"):
            expect(page.locator(part)).to_have_css("direction", direction)


def test_the_api_reference_says_what_this_server_takes(visit, server):
    page = visit(server, "/docs")
    expect(page.locator("#attributes code")).to_have_text(list(uncloak.Shield().attributes))
    expect(page.locator("#languages code")).to_have_text(list(uncloak.Shield().languages))
    required = page.locator("#AnalyzeCommentRequest dt:has(+ dd:has-text(', required'))")
    expect(required).to_have_text(["comment", "requestedAttributes"])
    expect(page.locator("#AttributeParameters dd").first).to_have_text("SCORE_TYPE_UNSPECIFIED, PROBABILITY")
    expect(page.locator("pre", has_text="Bearer")).to_have_count(0)


def test_the_api_reference_of_a_keyed_server_with_a_plain_function(visit, serve, keywords):
    page = visit(serve(keys=("a-secret",), scorer=keywords), "/docs")
    expect(page.locator("pre")).to_contain_text(["Authorization: Bearer YOUR_KEY"] * 4)
    expect(page.locator("#attributes")).to_contain_text("does not say")
    assert "a-secret" not in page.content()


def test_the_api_reference_shows_every_route_and_message(visit, server):
    page, document = visit(server, "/docs"), server.get("/openapi.json").json
    page.set_viewport_size(PHONE)
    expect(page.locator("h3")).to_have_text(
        [f"POST {path}" for path in document["paths"]] + list(document["components"]["schemas"])
    )
    assert "undefined" not in page.locator("main").inner_text()
    assert fits(page)


def test_a_communitys_decision(visit, serve, keywords, tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/policy.toml").write_text(
        'format = 1\n[[rule]]\naction = "remove"\nattribute = "TOXICITY"\nthreshold = 0.8'
    )
    page = visit(serve(scorer=keywords, communities=tmp_path))
    page.get_by_label("Comment").fill("you 1d!0t <b>")
    page.get_by_label("Community").fill("games")
    expect(page.locator("#decision")).to_be_hidden()
    page.keyboard.press("Tab")
    expect(page.locator("#action")).to_have_text("remove")
    expect(page.locator("#reason")).to_contain_text("in “you 1d!0t <b>”")
