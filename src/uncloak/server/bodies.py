"""Receives bodies, within limits of size, time and memory."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.requests import Request

from uncloak.server import limits
from uncloak.server.refusals import Overloaded, Refusal

_SMALL = 64 * 1024
_BUDGET = 48 * 1024 * 1024
_KEYLESS_BUDGET = 2 * limits.MAX_BODY_BYTES


class Bodies:
    """Large bodies share a budget of memory. Small ones stand outside it, so that large ones cannot shut them out.

    Those that show no key in their first bytes have a budget of their own.
    """

    def __init__(self) -> None:
        self._held = {True: 0, False: 0}

    @asynccontextmanager
    async def read(self, request: Request, has_key: Callable[[bytes], bool]) -> AsyncIterator[tuple[bytes, bool]]:
        """The body, and what `has_key` says of its start. It counts against the budget until the block ends."""
        chunks, size, charged, keyed = [], 0, 0, False
        try:
            try:
                async with asyncio.timeout(limits.BODY_SECONDS):
                    async for chunk in _chunks(request):
                        chunks.append(chunk)
                        size += len(chunk)
                        if size > _SMALL:
                            keyed = keyed if charged else has_key(b"".join(chunks)[:_SMALL])
                            self._held[keyed] += size - charged
                            charged = size
                            if self._held[keyed] > (_BUDGET if keyed else _KEYLESS_BUDGET):
                                raise Overloaded
            except TimeoutError:
                message = f"The body did not arrive within {limits.BODY_SECONDS} seconds."
                raise Refusal(message, 408, headers={"Connection": "close"}) from None
            body = b"".join(chunks)
            chunks.clear()
            yield body, keyed if charged else has_key(body)
        finally:
            self._held[keyed] -= charged


async def _chunks(request: Request) -> AsyncIterator[bytes]:
    """Inflates a body if it has to. The limit holds for what is sent, and again for what that inflates to."""
    _check_length(int(request.headers.get("content-length", "0")))
    coding = request.headers.get("content-encoding", "").strip().lower()
    if coding not in ("", "identity", "gzip"):
        raise Refusal("The Content-Encoding must be gzip, or absent.", 415)
    inflater = zlib.decompressobj(wbits=31) if coding == "gzip" else None
    sent = inflated = 0
    async for chunk in request.stream():
        sent += len(chunk)
        _check_length(sent)
        if inflater:
            try:
                chunk = inflater.decompress(chunk, limits.MAX_BODY_BYTES + 1 - inflated)
            except zlib.error:
                raise Refusal("The body is not gzip.") from None
            inflated += len(chunk)
            _check_length(inflated)
        yield chunk


def _check_length(size: int) -> None:
    if size > limits.MAX_BODY_BYTES:
        raise Refusal(f"The body is over the limit of {limits.MAX_BODY_BYTES} bytes.", 413)
