import numpy as np
import onnxruntime
import pytest

from uncloak import InputError, Shield
from uncloak.scorers import cuda, model_folder
from uncloak.scorers.model import Model

TEXTS = {
    "en": ["you idiot", "", "Thanks for the patch, which mended the build on both of our old machines."],
    "zh": ["你这个废物", "今天天气很好，我们下午一起去公园散步，然后再去吃饭吧"],
    "es": ["eres idiota", "Gracias por la ayuda, mañana lo pruebo en la oficina con más calma."],
}


@pytest.mark.parametrize("language", TEXTS)
def test_the_graph_for_a_gpu_scores_padded_texts_as_the_usual_one_does(language, monkeypatch):
    monkeypatch.setattr(cuda, "PROVIDER", "CPUExecutionProvider")
    folder, texts = model_folder("builtin", language), TEXTS[language]
    padded, usual = (Model(folder, device).logits(texts) for device in ("cuda", "cpu"))
    assert padded == pytest.approx(usual, abs=0.3)
    assert padded == pytest.approx(np.vstack([Model(folder, "cuda").logits([text]) for text in texts]), abs=1e-3)


def test_a_gpu_that_is_asked_for_and_missing_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(InputError, match="needs onnxruntime-gpu"):
        cuda.CudaGraph(tmp_path)
    with pytest.raises(InputError, match="device must be one of cpu, cuda"):
        Shield(scorer_options={"device": "tpu"})
