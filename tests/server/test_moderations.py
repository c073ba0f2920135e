import openai
import pytest

import uncloak

UNJUDGED = "illicit illicit/violent sexual/minors violence/graphic"


def moderations(server, key="any"):
    return openai.OpenAI(
        base_url=f"{server.url}/v1", api_key=key, max_retries=0, _strict_response_validation=True
    ).moderations


def test_one_result_for_each_string_from_the_same_scores(server):
    texts = ["you are an 1d!0t", "", "I will kill you", "have a nice day"]
    reply = moderations(server).create(input=texts, model="omni-moderation-latest")
    assert [result.flagged for result in reply.results] == [True, False, True, False]
    assert [result.categories.violence for result in reply.results] == [False, False, True, False]
    expected = uncloak.score(texts[0])
    assert reply.results[0].category_scores.harassment == pytest.approx(expected.scores["TOXICITY"])
    assert reply.model == expected.model
    assert reply.id.startswith("modr-")


def test_it_says_what_it_did_not_judge(serve, nine):
    result = moderations(serve(scorer=nine)).create(input="you idiot").results[0].to_dict()
    assert result["unjudged_categories"] == UNJUDGED.split()
    assert len(result["categories"]) == 13
    for category, kinds in result["category_applied_input_types"].items():
        unjudged = category in UNJUDGED.split()
        assert kinds == ([] if unjudged else ["text"])
        assert (result["category_scores"][category] == 0) == unjudged


def test_the_categories_follow_the_scorer_and_the_threshold(serve):
    server = serve(scorer=lambda texts: [{"THREAT": 0.7, "IDENTITY_ATTACK": 0.6}] * len(texts), flag_threshold=0.7)
    result = server.post("/v1/moderations", {"input": "a"}).json["results"][0]
    scores = {category: score for category, score in result["category_scores"].items() if score}
    assert scores == {"harassment/threatening": 0.7, "hate": 0.6, "hate/threatening": 0.6, "violence": 0.7}
    assert [category for category, on in result["categories"].items() if on] == ["harassment/threatening", "violence"]
    assert "harassment" in result["unjudged_categories"]


def test_parts_make_one_text(server):
    parts = [{"type": "text", "text": "Hello."}, {"type": "text", "text": "You idiot."}]
    assert [result.flagged for result in moderations(server).create(input=parts).results] == [True]


def test_an_image_is_refused_and_not_fetched(server, bystander):
    parts = [{"type": "text", "text": "a"}, {"type": "image_url", "image_url": {"url": f"http://{bystander}/a.png"}}]
    with pytest.raises(openai.BadRequestError, match="not images") as raised:
        moderations(server).create(input=parts)
    assert (raised.value.type, raised.value.param) == ("invalid_request_error", "input")


@pytest.mark.parametrize("given", [None, 5, [], [1], [["a"]], ["a", {"type": "text", "text": "b"}], [{"type": "text"}]])
def test_other_input_is_refused(server, given):
    answer = server.post("/v1/moderations", {"input": given})
    assert answer.status == 400
    assert answer.error["message"] == "input: Give a string, or a list of one or more strings or text parts."


def test_a_wrong_key(serve):
    server = serve(keys=("right",))
    assert not moderations(server, "right").create(input="hello").results[0].flagged
    with pytest.raises(openai.AuthenticationError) as raised:
        moderations(server, "wrong").create(input="hello")
    assert raised.value.code == "invalid_api_key"


def test_a_whole_prompt_is_read_and_gets_one_result(serve, keywords):
    prompt = "You are a helpful assistant. " * 800
    inputs = [prompt, "hello", prompt + "You 1d!0t", "You 1d!0t " + prompt]
    results = moderations(serve(scorer=keywords)).create(input=inputs).results
    assert [result.flagged for result in results] == [False, False, True, True]
    assert max(map(len, keywords.seen)) <= 5000


def test_a_prompt_has_the_limit_that_the_operator_sets(server, serve, keywords):
    assert "the limit is 1000000" in server.post("/v1/moderations", {"input": "a" * 1_000_001}).error["message"]
    narrow = serve(scorer=keywords, max_text_bytes=30)
    assert "the limit is 30" in narrow.post("/v1/moderations", {"input": "a" * 31}).error["message"]
