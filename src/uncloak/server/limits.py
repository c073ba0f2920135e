"""How much one request may ask for. All of it is checked before any text is scored."""

from collections.abc import Sequence

from uncloak.reading import Reading
from uncloak.server.refusals import Refusal, TextTooLong

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 32
MAX_JSON_TOKENS = 20_000  # strings, brackets and commas
MAX_TEXTS = 1_000
MAX_TOTAL_BYTES = 2 * 1024 * 1024  # of all the texts of a request
MAX_SENTENCE_SCORES = 100_000  # sentences times attributes, which is what makes a reply large
MAX_ATTRIBUTES = 64
MAX_KEPT_BYTES = 64 * 1024  # of what the feedback file keeps of a suggestion, beside its text
BODY_SECONDS = 30
IDLE_SECONDS = 75  # Discourse reuses a connection for a minute, and does not retry


def byte_size(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def check_size(text: str, limit: int) -> None:
    if (size := byte_size(text)) > limit:
        raise TextTooLong(size, limit)


def check_count(count: int) -> None:
    if count > MAX_TEXTS:
        raise Refusal(f"A request may hold {MAX_TEXTS} texts or parts at most.", 413)


def check_texts(texts: Sequence[str], limit: int) -> None:
    check_count(len(texts))
    for text in texts:
        check_size(text, limit)
    if sum(map(byte_size, texts)) > MAX_TOTAL_BYTES:
        raise Refusal(f"The texts of one request may have {MAX_TOTAL_BYTES} bytes in all. Send fewer at once.", 413)


def check_sentences(texts: Sequence[tuple[str, int]]) -> None:
    """Takes each text with the number of attributes that its sentences are to be scored on."""
    scores = 0
    for text, attributes in texts:
        # Restoring can only join sentences, so those of the text as written are an upper bound.
        scores += attributes * sum(1 for _ in Reading(text).sentences())
        if scores > MAX_SENTENCE_SCORES:
            raise Refusal(f"A request may ask for {MAX_SENTENCE_SCORES} scores of sentences at most.", 413)
