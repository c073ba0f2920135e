"""Measures the server under load: python benchmarks/load.py COMMENTS.csv

Starts `uncloak serve` with one worker on loopback, and sends it one comment a request, as Coral does. Needs psutil.
"""

import argparse
import asyncio
import gc
import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from comments import read_comments

import uncloak

WARM_UP, CALLERS, PATIENCE, ROUNDS = 100, 64, 60, 4
CHINESE = ["你真是个笨旦", "今天天气真好，一起去公园吧", "这个想法太bai chi了 🙂"]
HOSTILE = "$*|1" * 5000  # among the slowest texts of its length to restore

Outcome = tuple[int, float]  # a status, which is 0 if no answer came, and seconds


class Client:
    """Speaks just enough HTTP to leave the cores to the server."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def post(self, path: str, fields: object) -> int:
        body = json.dumps(fields).encode()
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        self._idle.append((reader, writer))
        return int(head.split()[1])

    async def analyze(self, text: str, due: float) -> Outcome:
        """Time runs from when the request was due, so that a late client does not flatter the server."""
        fields = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}, "doNotStore": True}
        try:
            status = await asyncio.wait_for(self.post("/v1alpha1/comments:analyze", fields), PATIENCE)
        except (OSError, EOFError):
            status = 0
        return status, time.perf_counter() - due

    async def back_to_back(self, texts: list[str]) -> None:
        left = iter(texts)

        async def caller() -> None:
            for text in left:
                if (status := (await self.analyze(text, 0))[0]) != 200:
                    sys.exit(f"The server answered {status or 'nothing'}.")

        await asyncio.gather(*(caller() for _ in range(CALLERS)))

    async def at_rate(self, texts: Iterator[str], rate: float, seconds: float) -> list[Outcome]:
        """Requests arrive at random, whether or not earlier ones have been answered."""
        dice, calls = random.Random(0), []
        due = start = time.perf_counter()
        while (due := due + dice.expovariate(rate)) < start + seconds:
            await asyncio.sleep(due - time.perf_counter())
            calls.append(asyncio.create_task(self.analyze(next(texts), due)))
        return await asyncio.gather(*calls)

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()


@contextmanager
def server() -> Iterator[tuple[psutil.Process, int]]:
    """Its process and its port, once it is ready."""
    with TemporaryDirectory() as folder, (log := Path(folder) / "log").open("wb") as file:
        process = subprocess.Popen([sys.executable, "-m", "uncloak", "serve", "--port", "0"], stderr=file)
        try:
            while " with " not in (said := log.read_text()):
                if process.poll() is not None:
                    sys.exit(said)
                time.sleep(0.01)
            yield psutil.Process(process.pid), int(said.partition(" with ")[0].rpartition(":")[2])
        finally:
            process.terminate()
            process.wait()


def start_seconds() -> float:
    start = time.perf_counter()
    with server():
        return time.perf_counter() - start


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


def summary(outcomes: list[Outcome]) -> str:
    served = [seconds * 1000 for status, seconds in outcomes if status == 200]
    percentiles = statistics.quantiles(served, n=100, method="inclusive")
    counts = Counter(status for status, _ in outcomes)
    others = f"{counts[429]:,} told to retry, {len(outcomes) - counts[200] - counts[429]} failed or unanswered"
    times = f"p50 {percentiles[49]:.0f} ms, p99 {percentiles[98]:.0f} ms, slowest {max(served):.0f} ms"
    return f"{times}; {len(served):,} served, {others}"


async def throughput(client: Client, process: psutil.Process, warm: list[str], texts: list[str]) -> float:
    """The library and the server take turns on the same texts, so that a drift in the machine's speed hits both."""
    shield = uncloak.Shield()
    list(shield.score_many(warm))
    await client.back_to_back(warm)
    gc.freeze()
    library = served = wall = 0.0
    for some in (texts[turn::ROUNDS] for turn in range(ROUNDS)):
        library -= time.process_time()
        list(shield.score_many(some))
        library += time.process_time()
        cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
        await client.back_to_back(some)
        served += sum(process.cpu_times()[:2]) - cpu
        wall += time.perf_counter() - start
    print(f"library            {len(texts) / library:.1f} texts a CPU second")
    print(f"server             {len(texts) / served:.1f} texts a CPU second: {library / served:.0%} of the library's")
    print(f"capacity           {len(texts) / wall:.0f} requests a second, on {served / wall:.1f} cores")
    return len(texts) / wall


async def measure(process: psutil.Process, port: int, texts: list[str], rows: int, seconds: float) -> None:
    client, endless = Client(port), cycle(texts[rows:] + texts[:rows])
    capacity = await throughput(client, process, texts[-WARM_UP:] + CHINESE, texts[:rows])
    print(f"memory             {megabytes(process):.0f} MB with English and Chinese")
    print(f"half capacity      {summary(await client.at_rate(endless, capacity / 2, seconds))}")

    flood = asyncio.create_task(client.at_rate(endless, capacity * 4, seconds))
    sizes = []
    for _ in range(5):
        await asyncio.sleep(seconds / 5)
        sizes.append(f"{megabytes(process):.0f}")
    print(f"4 times capacity   {summary(await flood)}")
    print(f"memory meanwhile   {', '.join(sizes)} MB")

    async def hog() -> None:
        while True:
            await client.post("/v1/score", {"texts": [HOSTILE] * 100})

    huge = asyncio.create_task(hog())
    print(f"beside a huge one  {summary(await client.at_rate(endless, capacity / 10, seconds))}")
    huge.cancel()
    client.close()
    process.kill()  # it would finish the text that it is on


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", type=Path, help="a CSV file with a text column")
    parser.add_argument("--rows", type=int, default=1200, help="comments on which throughput is measured")
    parser.add_argument("--seconds", type=float, default=20, help="the length of each run at a fixed rate")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(row["text"] for row in read_comments(arguments.comments)))
    texts = [text for text in texts if 0 < len(text.encode()) <= 20_480]
    random.Random(0).shuffle(texts)
    print(f"{len(texts):,} comments of {statistics.fmean(map(len, texts)):.0f} characters on average")
    print(f"ready in           {statistics.median(start_seconds() for _ in range(3)):.1f} s")
    with server() as (process, port):
        asyncio.run(measure(process, port, texts, arguments.rows, arguments.seconds))


if __name__ == "__main__":
    main()
