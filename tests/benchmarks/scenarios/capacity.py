"""One gateway holding many paced streams and many idle browsers at once."""

import asyncio
import time
from contextlib import AsyncExitStack
from itertools import starmap

from aiohttp import WSMsgType

from tests.benchmarks import corpus
from tests.benchmarks.figures import percentile
from tests.benchmarks.products.product import Chat
from tests.benchmarks.products.threadkeep import new_id
from threadkeep.testing.model import Reply, Say

STREAMS_PER_OWNER = 2
BROWSERS_PER_OWNER = 10
TOKENS_PER_SECOND = 20
STREAM_SECONDS = 20
# Shorter than a stream, so that all of them are open together.
ARRIVAL_SECONDS = 10


async def measure(bench):
    owner_count = 50 if bench.quick else 500
    text = corpus.tokens(TOKENS_PER_SECOND * STREAM_SECONDS)
    ask = bench.script(Reply([Say(text)], TOKENS_PER_SECOND))
    async with AsyncExitStack() as opened:
        owners, sockets = [], []
        for _ in range(owner_count):
            owners.append(await opened.enter_async_context(bench.product.another_owner()))
            connecting = (
                owners[-1].http.ws_connect("/api/chat/hints") for _ in range(BROWSERS_PER_OWNER)
            )
            sockets += await asyncio.gather(*connecting)
        bench.record("idle-browsers-memory", "MiB", [bench.product.mebibytes("gateway")])
        senders = owners * STREAMS_PER_OWNER

        async def stream(number, owner):
            await asyncio.sleep(ARRIVAL_SECONDS * number / len(senders))
            started = time.perf_counter()
            turn = await owner.turn(Chat(new_id(), None), ask())
            assert turn.text == text
            return turn.first_token_ms, (time.perf_counter() - started - STREAM_SECONDS) * 1000

        cpu_before = bench.cpu()
        outcomes = await asyncio.gather(
            *starmap(stream, enumerate(senders)), return_exceptions=True
        )
        cpu = bench.cpu() - cpu_before
        bench.record("streams-memory", "MiB", [bench.product.mebibytes("gateway")])
        hints = [await socket.receive() for socket in sockets]

    finished = [outcome for outcome in outcomes if isinstance(outcome, tuple)]
    cpu_ms = {name: round(seconds * 1000 / len(senders), 2) for name, seconds in cpu.items()}
    failed = len(senders) - len(finished)
    bench.record("streams-held", "streams", [len(finished)], errors=failed, cpu_ms=cpu_ms)
    bench.record("browsers-held", "browsers", [sum(hint.type is WSMsgType.TEXT for hint in hints)])
    for name, times in zip(
        ("streams-first-token", "streams-delay"), zip(*finished, strict=True), strict=True
    ):
        bench.record(name, "ms", [percentile(times, 0.5)], p99_ms=round(percentile(times, 0.99)))
