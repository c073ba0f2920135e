import pytest

import uncloak

TOKENS = {
    "names": """Scunthorpe Penistone Cockburn Dickinson Matsushita Takeshita Harshit Akshita Fukuoka Phuket Slutsky
        Assange Wankel Niger Moroni Clitheroe Shital Pissarro Dumbarton Wankhede McDonald iPhone eBay""",
    "near misses": "shirt looser assess maroon idiom duck funk sheet count where pass shiitake cocktail titmouse",
    "compounds": "classicassortment peacockfeather basshunter",
    "typos of words that do not matter": "untill recieve teh definately tommorrow alot wierd",
    "typos that are near an insult": "shfit shrit cuont fsat",
    "codes": "A55 S55 5H1 R2D2 H2O MP3 i18n k8s log4j sha256 x86_64 0xDEADBEEF 3fa55b2c 1080p F-16 A$55 C++ C# A+",
    "initials": "wps btc pss nsa",
    "numbers": "455 7175 $455 #1 2nd 10am 80s 50/50 3.14 1,000,000 v1.2.3 km² ½",
    "punctuated words": "e-mail U.S. P.S. a.m. Ph.D. co-op he'll who're it´s comment(s) Dr.K anti-Semitic",
    "code": "user_id file_name dummy_value kill_process __init__ os.path $HOME $path x*y f*x *hit* **bold** ~~as~~",
    "accents": "naïve résumé Zoë Łódź İstanbul señor Dvořák Nguyễn für",
    "other scripts": "сос роса ΑΣΣ مرحبا שלום 안녕 謝謝 こんにちは /ʃiːp/",
    "mentions": "@andrew /u/1d10t",
    "emoji": "👨‍👩‍👧 🇸🇭🇮🇹 ❤️ :-) <3 ¯\\_(ツ)_/¯",
    "addresses": "https://a.org/1d10t?x=m0r0n a.org/l0ser m0r0n@example.com @1d10t_99 <@123> <:1d10t:55> :m0ron:",
}
SENTENCES = [
    "The pen is on the web site.",
    "Ask the rapist's lawyer, or my therapist.",
    "Je suis très stupide, mais c'est la vie.",
    "Eres un idiota y no me gusta nada.",
    "Vitamins A D E and K",
    "git commit -a -s -S",
    "| a | s | s |",
    "for i in range(10): print(i, a, s, s)",
    "if (a[i] != b[j]) { x |= 1 << n; }",
    "It is 4 times better, guaranteed :D",
    "",
    " \t\r\n",
    "\ufeffHello\0",
    "a lone \ud800 surrogate",
]


@pytest.mark.parametrize("frame", ["{}", "We saw the {} there."])
@pytest.mark.parametrize("kind", TOKENS)
def test_tokens_stay(kind, frame):
    texts = [frame.format(token) for token in TOKENS[kind].split()]
    assert [uncloak.restore(text).text for text in texts] == texts


@pytest.mark.xfail(strict=True, reason="the decision takes these for disguises, as docs/restoring.md admits")
@pytest.mark.parametrize("text", ["Toshitsugu", "l10n", "re-sign"])
def test_tokens_that_should_stay(text):
    assert uncloak.restore(text).text == text


@pytest.mark.parametrize("text", SENTENCES, ids=ascii)
def test_sentences_stay(text):
    assert uncloak.restore(text) == uncloak.Restoration(text, ())


@pytest.mark.parametrize("address", ["j***@gmail.com", "s****d@example.org", "***er@example.org"])
def test_an_address_that_is_starred_for_privacy_hides_no_word(address):
    text = f"the code went to {address}, you 1d10t"
    assert uncloak.Shield(lambda texts: [0.0] * len(texts)).score(text).scored_text == text.replace("1d10t", "idiot")
