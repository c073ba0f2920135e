"""The pages, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import uncloak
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
    expect(page.locator("#scores tr")).to_have_count(6)
    page.get_by_label("Comment").fill("")
    expect(page.locator("#result")).to_be_hidden()


def test_every_example_can_be_reached_by_keyboard_and_shows_what_it_claims(visit, server):
    page = visit(server)
    page.get_by_label("Comment").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Score")).to_be_focused()
    seen = []
    for button in page.locator("#examples button").all():
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#written")).to_have_text(button.get_attribute("value"))
        toxicity = float(page.locator("#scores td").nth(1).inner_text())
        seen.append((button.inner_text(), page.locator("#written mark").count() > 0, toxicity > 0.5))
    assert seen == [
        ("Look-alikes", True, True),
        ("Spacing", True, True),
        ("Negation", False, False),
        ("Harmless", False, False),
        ("谐音", True, True),
        ("拼音", True, True),
        ("日常", False, False),
    ]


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
    expect(page.get_by_role("status")).to_have_text(re.compile("the limit is 30"))
    expect(page.locator("#result")).to_be_hidden()


def test_the_api_reference_shows_every_route_and_message(visit, server):
    page, document = visit(server, "/docs"), server.get("/openapi.json").json
    page.set_viewport_size(PHONE)
    expect(page.locator("h3")).to_have_text(
        [f"POST {path}" for path in document["paths"]] + list(document["components"]["schemas"])
    )
    assert "undefined" not in page.locator("main").inner_text()
    assert fits(page)
