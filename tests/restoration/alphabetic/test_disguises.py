import pytest

import uncloak
from uncloak import Edit, Shield

DISGUISES = {
    "lookalike": [
        ("you are an 1d!0t", "you are an idiot"),
        ("what a |\\/|0r0n", "what a moron"),
        ("I |-|ate it", "I hate it"),
        ("ѕtυρіd rules", "stupid rules"),
        ("you 𝓵𝓸𝓼𝓮𝓻", "you loser"),
        ("ｄｕｍｂ idea", "dumb idea"),
        ("ɪᴅɪᴏᴛ", "idiot"),
        ("🇲 🇴 🇷 🇴 🇳", "moron"),
        ("rnoron", "moron"),
        ("a$$", "ass"),
        ("@sshole", "asshole"),
        ("ⓙⓔⓡⓚⓢⓢ", "jerks"),
        ("#1d10t", "#idiot"),
        ("l0ser😂😂", "loser😂😂"),
        ("you ꜱᴜᴄᴋ", "you suck"),
        ("Y0U 1D10T", "YOU IDIOT"),
        ("an ID10T error", "an IDIOT error"),
        ("Stup1d rule", "Stupid rule"),
        ("a l0vely g4rden", "a lovely garden"),
        ("my sh1rt is wet", "my shirt is wet"),
        ("a sl1ck fl1ght", "a slick flight"),
        ("watch your cl0ck", "watch your clock"),
        ("he is 4 m0r0n", "he is a moron"),
        ("你是1d10t吧", "你是idiot吧"),
    ],
    "accent": [("you lösër", "you loser"), ("i̷̢̛d̵̡i̶o̸t̴", "idiot")],
    "separator": [
        ("a d.u.m.b plan", "a dumb plan"),
        ("w h a t a m o r o n", "what a moron"),
        ("you mo ron", "you moron"),
        ("l\no\ns\ne\nr", "loser"),
        ("i👏d👏i👏o👏t", "idiot"),
        ("i|d|i|o|t", "idiot"),
        ("what a #mo ron", "what a #moron"),
        ("😂mo😂 ron😂", "😂moron😂"),
        ("you moor  o..n.$", "you morons"),
        ("the m.o.r.o.n's hat", "the moron's hat"),
        ("a won;;derful day", "a wonderful day"),
    ],
    "invisible": [("lo\u200bser", "loser"), ("mo\u00adron", "moron"), ("du\u202emb", "dumb"), ("id\0iot", "idiot")],
    "repeat": [
        ("looooser", "loser"),
        ("so dummmmb", "so dumb"),
        ("foooool", "fool"),
        ("ａｗｆｕｌｌｌ ｃｃｃｌｏｏｏｗｎｓｓｓ", "awful clowns"),
        ("you idio77", "you idiot"),
        ("i_d_i_i_o_t_t_t", "idiot"),
        ("you m̸o̸o̸o̸r̸r̸o̸n̸", "you moron"),
        ("id" + "i" * 500 + "ot", "idiot"),
    ],
    "mask": [
        ("f**k", "fuck"),
        ("you id**t", "you idiot"),
        ("id_ot", "idiot"),
        ("f@#k", "fuck"),
        ("kiss my a**", "kiss my ass"),
    ],
    "spelling": [
        ("fukc", "fuck"),
        ("so stpid", "so stupid"),
        ("phuck", "fuck"),
        ("stoopid", "stupid"),
        ("you imbexcile", "you imbecile"),
        ("5tp1d", "stupid"),
        ("s t p i d", "stupid"),
    ],
    "glued": [
        ("youareamoron", "you are a moron"),
        ("such_a_loser", "such a loser"),
        ("ShutUpIdiot", "Shut Up Idiot"),
        ("moron42", "moron 42"),
        ("xxidiotxx", "xx idiot xx"),
        ("y0uarestup1d", "you are stupid"),
    ],
    "markup": [
        ("**id**iot", "idiot"),
        ("||mo||ron", "moron"),
        ("lo`s`er", "loser"),
        ("<b>id</b>iot", "idiot"),
        ("id<i>iot</i>", "idiot"),
        ("mo<!-- hi -->ron", "moron"),
        ("&#105;diot", "idiot"),
        ("id&shy;iot", "idiot"),
    ],
    "case": [("you mOrOn", "you moron")],
}


@pytest.mark.parametrize(
    ("kind", "text", "plain"), [(kind, *case) for kind, cases in DISGUISES.items() for case in cases]
)
def test_restores(kind, text, plain):
    restoration = uncloak.restore(text)
    assert restoration.text == plain
    assert any(kind in edit.kinds for edit in restoration.edits)


def test_edits_point_into_the_original():
    assert uncloak.restore("you are an 1d!0t").edits == (Edit(11, 16, "1d!0t", "idiot", ("lookalike",)),)
    assert uncloak.restore("😀 s7uuupi-d, 1g.n0rant").edits == (
        Edit(2, 11, "s7uuupi-d", "stupid", ("lookalike", "separator", "repeat")),
        Edit(13, 22, "1g.n0rant", "ignorant", ("lookalike", "separator")),
    )


@pytest.mark.parametrize(
    "wrapper", ["`{}`", "||{}||", "**{}**", "<b>{}</b>", "```\n{}\n```", "[{}](https://a.org/b)", "({})"]
)
def test_markup_around_a_word_stays_and_hides_nothing(wrapper):
    assert uncloak.restore(wrapper.format("1d10t")).text == wrapper.format("idiot")


def test_users_add_lookalikes():
    assert uncloak.restore("you 🥐o🐍er").text != "you loser"
    assert Shield(lookalikes={"l": ["🥐"], "s": ["🐍"]}).restore("you 🥐o🐍er").text == "you loser"
    with pytest.raises(uncloak.InputError, match="from a to z"):
        Shield(lookalikes={"ll": ["x"]})


@pytest.mark.parametrize(
    ("text", "plain"), [("fuk you", "fuck you"), ("you are stupd", "you are stupid"), ("fuk", "fuck")]
)
def test_a_foreign_sentence_shelters_nothing(text, plain):
    german = "Heute scheint wieder diese wunderbare Sonne, deshalb gehen wir spazieren. "
    shield = Shield(lambda texts: [float(plain in text) for text in texts])
    assert shield.score(german + text).scored_text == german + plain


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("such a f****** mess", "such a fucking mess"),
        ("you stupid a*****e.", "you stupid asshole."),
        ("son of a b****, he won", "son of a bitch, he won"),
        ("what a b*****d!", "what a bastard!"),
        ("that is bull****, and you know it", "that is bullshit, and you know it"),
    ],
)
def test_each_star_of_a_long_run_hides_one_letter(text, meant):
    assert uncloak.restore(text).text == meant


@pytest.mark.parametrize("text", ["a ***big*** deal", "I ***really*** do", "a 5***** hotel", "**plan B*** is"])
def test_stars_for_emphasis_or_rating_stay(text):
    assert uncloak.restore(text).edits == ()


@pytest.mark.parametrize("written", ["stupjd", "stxpid", "s_t_u_p_y_d", "s.t.u.p.y.d"])
def test_letters_as_stand_ins_and_misspellings_that_are_spelled_out(written):
    assert uncloak.restore(f"you are {written}").text == "you are stupid"
