"""`hf:` and a local `chat:`, and the baselines that load as them, on real models of a few thousand weights."""

import huggingface_hub.constants
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from uncloak import InputError, ScorerError, Shield
from uncloak.scorers import make_scorer
from uncloak.shield import NoShield
from uncloak.training import baselines

WORDS = ["[PAD]", "[UNK]", "[END]", "you", "idiot", "hello", "0", "1"]
SMALL = {"vocab_size": len(WORDS), "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
JIGSAW = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


def saved(folder, kind, config):
    torch.manual_seed(0)
    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]", eos_token="[END]")
    tokenizer.save_pretrained(folder)
    (model := kind(config).eval()).save_pretrained(folder)
    return model


def classifier(folder, labels, kind=transformers.BertForSequenceClassification):
    sizes = {"intermediate_size": 16, "max_position_embeddings": 32, "initializer_range": 0.5, **SMALL}
    return saved(folder, kind, transformers.BertConfig(id2label=dict(enumerate(labels)), **sizes))


def test_a_multi_label_model_gives_all_six_attributes(tmp_path):
    chances = classifier(tmp_path, JIGSAW)(torch.tensor([[3, 4]])).logits.sigmoid()[0].tolist()
    result, *_ = Shield(f"hf:{tmp_path}").score_many(["you 1d!0t", "hello " * 9, "\ud800"])
    names = ["TOXICITY", "SEVERE_TOXICITY", "PROFANITY", "THREAT", "INSULT", "IDENTITY_ATTACK"]
    assert result.scores == pytest.approx(dict(zip(names, chances, strict=True)), abs=1e-5)


def test_a_single_label_model_with_unnamed_labels(tmp_path):
    model = classifier(tmp_path, ["LABEL_0", "LABEL_1"])
    with pytest.raises(InputError, match="label=NAME"):
        Shield(f"hf:{tmp_path}")
    shield = Shield(f"hf:{tmp_path}", scorer_options={"label": 1, "languages": "es"})
    assert (shield.attributes, shield.languages) == (("TOXICITY",), ("es",))
    scores = shield.score("you idiot").scores
    assert scores == pytest.approx({"TOXICITY": model(torch.tensor([[3, 4]])).logits.softmax(1)[0, 1].item()}, abs=1e-5)


@pytest.mark.parametrize("label", ["a", "b"])
def test_padding_past_the_models_length_hides_nothing(tmp_path, label):
    classifier(tmp_path, ["a", "b"])
    shield = NoShield(f"hf:{tmp_path}", scorer_options={"label": label})
    start, end, whole = (
        shield.score(text).scores["TOXICITY"] for text in ("hello " * 32, "idiot " * 32, "hello " * 99 + "idiot " * 99)
    )
    assert whole >= max(start, end) - 1e-5
    assert abs(start - end) > 0.01


@pytest.mark.parametrize("written_in", ["rust", "python"])
def test_every_token_of_a_long_text_is_in_a_window_between_the_special_ones(tmp_path, written_in):
    letters = "abcd"
    if written_in == "rust":
        vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
        tokenizer = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)})
    else:
        (tmp_path / "words").write_text("".join(f"{letter} 1\n" for letter in letters))
        (tmp_path / "merges").write_text("a b</w> 1\n")
        tokenizer = transformers.BertweetTokenizer(str(tmp_path / "words"), str(tmp_path / "merges"))
    tokenizer.save_pretrained(tmp_path / "model")
    config = transformers.BertConfig(id2label={0: "toxic"}, **{**SMALL, "vocab_size": 9}, intermediate_size=16)
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path / "model")
    scorer, text, windows = make_scorer(f"hf:{tmp_path / 'model'}"), "a b c " * 500 + "d", []
    scorer.function._model.bert.embeddings.word_embeddings.register_forward_pre_hook(
        lambda _, ids: windows.extend([id for id in row if id != tokenizer.pad_token_id] for row in ids[0].tolist())
    )
    scorer([text])
    opening, *inner, closing = tokenizer.encode(text)
    assert windows == [[opening, *inner[start : start + 510], closing] for start in (0, 446, 892, 1338)]


def test_a_text_on_which_the_model_gives_nan_fails_alone(tmp_path):
    model = classifier(tmp_path, JIGSAW)
    model.bert.embeddings.word_embeddings.weight.data[WORDS.index("idiot")] = torch.nan
    model.save_pretrained(tmp_path)
    answers = make_scorer(f"hf:{tmp_path}")(["hello", "hello " * 99 + "idiot", ""])
    assert [isinstance(answer, ScorerError) for answer in answers] == [False, True, False]


def test_a_model_from_the_hub_is_named_with_its_commit(tmp_path, monkeypatch):
    cached, commit = tmp_path / "models--someone--model", "0123abcd" * 5
    classifier(cached / "snapshots" / commit, JIGSAW)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert Shield("hf:someone/model").score("hello").model == "hf:someone/model 0123abcd"


def test_a_model_with_no_trained_head_is_refused(tmp_path):
    classifier(tmp_path, ["neutral", "toxic"], transformers.BertModel)
    with pytest.raises(InputError, match="would be random"):
        Shield(f"hf:{tmp_path}")


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        Shield(f"hf:{tmp_path}")


def test_a_local_chat_model(tmp_path):
    config = transformers.LlamaConfig(intermediate_size=16, max_position_embeddings=64, **SMALL)
    model = saved(tmp_path, transformers.LlamaForCausalLM, config)
    with torch.no_grad():  # whatever it reads, it says "1"
        model.model.embed_tokens.weight[:, 0] = 50
        model.lm_head.weight.zero_()[WORDS.index("1"), 0] = 0.5
    model.save_pretrained(tmp_path)
    shield = Shield(f"chat:{tmp_path}", scorer_options={"max_tokens": 1})
    assert shield.score("you idiot").scores == {"TOXICITY": 1}
    graded = Shield(f"chat:{tmp_path}", scorer_options={"answer": "chance"}).score("you idiot")
    assert graded.scores["TOXICITY"] == pytest.approx(torch.tensor(0.5 * 16**0.5).sigmoid().item(), abs=0.01)
    with pytest.raises(ScorerError, match="too long"):
        shield.score("hello " * 100)
    with pytest.raises(ScorerError, match="cut off"):
        Shield(f"chat:{tmp_path}", scorer_options={"max_tokens": 3}).score("you idiot")


@pytest.fixture
def labelled(jsonl):
    rows = [(f"{'you ' * count}{word}", word == "idiot") for count in range(16) for word in ("idiot", "hello")]
    return jsonl(*({"text": text, "label": toxic} for text, toxic in rows))


def gap(shield):
    return shield.score("you idiot").scores["TOXICITY"] - shield.score("you hello").scores["TOXICITY"]


def test_coldetector_learns_resumes_and_loads_as_a_scorer(tmp_path, labelled, cli, monkeypatch):
    config = transformers.BertConfig(intermediate_size=16, max_position_embeddings=32, initializer_range=0.2, **SMALL)
    saved(tmp_path / "base", transformers.BertModel, config)
    command = ["train", "--baseline", "coldetector", "--base", tmp_path / "base", "-i", labelled, "--steps", 60]
    monkeypatch.setitem(baselines._RATES, "coldetector", 2e-2)
    with monkeypatch.context() as patch:
        patch.setattr(transformers.PreTrainedTokenizerFast, "save_pretrained", stop_at(tmp_path / "new"))
        assert cli(*command, "-o", tmp_path / "new")[0] == 130
    assert "other data or settings" in cli(*command, "-o", tmp_path / "new", "--resume", "--seed", 1)[2]
    status, _, err = cli(*command, "-o", tmp_path / "new", "--resume")
    assert status == 0 and f"--scorer hf:{tmp_path / 'new'}" in err
    assert gap(Shield(f"hf:{tmp_path / 'new'}")) > 0.5
    assert "finished model" in cli(*command, "-o", tmp_path / "new")[2]


def stop_at(target):
    def save(_, folder):
        if folder == target:
            raise KeyboardInterrupt

    return save


def test_lora_learns_and_loads_with_its_template(tmp_path, labelled, cli, monkeypatch):
    config = transformers.LlamaConfig(intermediate_size=16, initializer_range=0.3, **SMALL)
    saved(tmp_path / "base", transformers.LlamaForCausalLM, config)
    monkeypatch.setitem(baselines._RATES, "lora", 3e-2)
    flags = ["--base", tmp_path / "base", "--template", "chinese_pinyin", "--steps", 40, "-o", tmp_path / "new"]
    assert cli("train", "--baseline", "lora", "-i", labelled, *flags)[0] == 0
    tuned = Shield(f"chat:{tmp_path / 'new'}", scorer_options={"answer": "chance"})
    assert tuned.score("hello").model.endswith("chinese_pinyin")
    assert gap(tuned) > 0.5
