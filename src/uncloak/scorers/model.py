"""Runs a model folder with ONNX Runtime."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from uncloak.cores import threads
from uncloak.errors import InputError
from uncloak.resources import onnx_session
from uncloak.scorers.card import GRAPH, MULTILINGUAL, TOKENIZER, Card
from uncloak.scorers.cuda import CudaGraph
from uncloak.scorers.tokens import Tokens

Device = Literal["cpu", "cuda"]
_BATCH_TOKENS = 256
_MOST_THREADS = 8
_CALM, _OF_THE_SENTENCE = -2.8, 0.75
_LOADING = threading.Lock()


def calibrate(logits: NDArray[Any], curves: NDArray[Any]) -> NDArray[np.float64]:
    """Beta calibration (Kull et al. 2017). A curve is a slope for low logits, one for high ones, and a shift.

    With both slopes positive it is smooth and strictly increasing, so it keeps the model's ranking.
    """
    low, high, shift = np.moveaxis(curves, -1, 0)
    logits = logits.astype(np.float64)
    odds = high * np.logaddexp(0, logits) - low * np.logaddexp(0, -logits) + shift
    return np.asarray(np.exp(-np.logaddexp(0, -odds)))


class Model:
    """Loads its weights when it first scores, and shares them with every other `Model` of the same files."""

    def __init__(self, folder: Path, device: Device = "cpu") -> None:
        self.folder, self._device = folder, device
        self.card = Card.read(folder)
        self._held: tuple[Tokens, Any] | None = None

    def __call__(self, texts: list[str], languages: Sequence[str | None] | None = None) -> list[dict[str, float]]:
        """`languages` has a code for each text. One that the model does not declare, or None, gets default curves."""
        languages = languages or [None] * len(texts)
        curves = np.array([self.card.curves(language) for language in languages])
        scores = calibrate(self.logits(texts, languages), curves).tolist() if texts else []
        return [dict(zip(self.card.calibration, row, strict=True)) for row in scores]

    def logits(self, texts: Sequence[str], languages: Sequence[str | None] | None = None) -> NDArray[np.float32]:
        """For each text and attribute, the highest over the text's windows or sentences."""
        tokens = self.tokens
        encoded = (tokens.encode(*pair) for pair in zip(texts, languages or [None] * len(texts), strict=True))
        shortened = list(map(tokens.unrepeated, encoded))
        if not self.card.sentences:
            return self.window_logits([tokens.windows(ids) for ids in shortened])
        cut = [tokens.paragraphs(ids) if len(ids) > tokens.window else [[ids]] for ids in shortened]
        logits = self._in_context([paragraph for text in cut for paragraph in text])
        starts = list(accumulate(map(len, cut[:-1]), initial=0))
        return np.maximum.reduceat(logits, starts) if cut else logits

    def _in_context(self, paragraphs: Sequence[Sequence[Sequence[int]]]) -> NDArray[np.float32]:
        """Mostly the worst sentence's logits, which its neighbours would dilute, and partly those of the whole.

        A paragraph that is plainly calm is not read again.
        """
        logits = self.window_logits([[list(chain(*sentences))] for sentences in paragraphs])
        doubtful = (logits[:, 0] > _CALM) | (logits.max(axis=1) > 0)
        again = [at for at in np.flatnonzero(doubtful).tolist() if len(paragraphs[at]) > 1]
        logits[again] += _OF_THE_SENTENCE * (self.window_logits([paragraphs[at] for at in again]) - logits[again])
        return logits

    @property
    def tokens(self) -> Tokens:
        return self._loaded()[0]

    def _loaded(self) -> tuple[Tokens, Any]:
        with _LOADING:  # the shared cache is small, so a model that is in use keeps its own hold
            card = self.card
            self._held = self._held or _load(self.folder, card.version, card.window, card.language, self._device)
            return self._held

    def window_logits(self, texts: Sequence[Sequence[Sequence[int]]]) -> NDArray[np.float32]:
        """The same, for texts that are cut into windows of token ids already."""
        tokens, graph = self._loaded()
        owners: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            for window in text:
                owners[tuple(tokens.frame(window))].append(index)
        highest = np.full((len(texts), len(self.card.calibration)), -np.inf, np.float32)
        for ids, row in graph(list(owners)).items():
            highest[owners[ids]] = np.maximum(highest[owners[ids]], row)
        return highest


class CpuGraph:
    """It takes windows of equal length together, so no work goes to padding."""

    def __init__(self, path: Path) -> None:
        self._session = onnx_session(path)

    def __call__(self, windows: Sequence[tuple[int, ...]]) -> dict[tuple[int, ...], NDArray[np.float32]]:
        by_length: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        for ids in windows:
            by_length[len(ids)].append(ids)
        batches = [
            some[start : start + size]
            for length, some in by_length.items()
            for size in [max(1, _BATCH_TOKENS // length)]
            for start in range(0, len(some), size)
        ]

        def run(batch: list[tuple[int, ...]]) -> Any:
            return self._session.run(None, {"ids": np.array(batch, np.int64)})[0]

        # A batch to a thread wastes less than the threads of ONNX Runtime, which share each small product.
        with ThreadPoolExecutor(min(threads(), _MOST_THREADS)) as pool:
            outputs = list(pool.map(run, batches) if len(batches) > 1 else map(run, batches))
        return dict(zip(chain(*batches), chain(*outputs), strict=True))


def tokens_for(language: str, path: Path, window: int) -> Tokens:
    """Each kind is imported only when a model needs it."""
    if language == "zh":
        from uncloak.scorers.chinese_tokens import ChineseTokens

        return ChineseTokens(path, window)
    if language == MULTILINGUAL:
        from uncloak.scorers.world_tokens import WorldTokens

        return WorldTokens(path, window)
    return Tokens(path, window)


@lru_cache(maxsize=4)
def _load(folder: Path, version: str, window: int, language: str, device: Device) -> tuple[Tokens, Any]:
    """`version` keys the cache, so that a folder that was trained again is read again."""
    try:
        graph = CudaGraph if device == "cuda" else CpuGraph
        return tokens_for(language, folder / TOKENIZER, window), graph(folder / GRAPH)
    except InputError:
        raise
    except Exception as error:  # neither library has a narrower base class
        raise InputError(f"the model in {folder} is damaged: {error}") from error
