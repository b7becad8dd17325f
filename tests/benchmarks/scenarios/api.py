"""The server under load, through the routes that each product's own page calls."""

import asyncio
import statistics
import time

import aiohttp

from tests.benchmarks import corpus
from tests.benchmarks.bench import CLIENTS, Load
from tests.benchmarks.figures import percentile
from threadkeep.testing.model import Reply, Say

LISTED_CHATS = 60
ROUND_SECONDS = 1.5
# Few, so that a chat stays near the size at which it is said to be measured.
TURNS_PER_CHAT = 4
STREAMS = 50
TOKENS_PER_STREAM = 500


async def first_token(bench):
    """What the server adds: a turn's first token, less that of the model asked directly."""
    ask = bench.script(Reply([Say(corpus.tokens(5))], chunks_per_second=100))
    through, direct = [], []
    async with aiohttp.ClientSession() as http:
        for chat in await bench.seed(20, chats=2 * bench.rounds):
            for _ in range(TURNS_PER_CHAT):
                through.append((await bench.product.turn(chat, ask())).first_token_ms)
                direct.append(await _ask_model(http, bench.model, ask()))
    model_ms = statistics.median(direct)
    bench.record("first-token", "ms", [sample - model_ms for sample in through])


async def _ask_model(http, model, text):
    body = {"model": model.name, "stream": True, "messages": [{"role": "user", "content": text}]}
    started = time.perf_counter()
    async with http.post(f"{model.base_url}/chat/completions", json=body) as response:
        await response.content.readline()
        elapsed = time.perf_counter() - started
        await response.read()
    return elapsed * 1000


async def turns(bench, size, measure="turns"):
    text = corpus.answer(0)
    ask, load = bench.script(Reply([text])), Load(bench)
    for _ in range(bench.rounds):
        chats = await bench.seed(size, CLIENTS)

        async def turn(client, chats=chats):
            assert (await bench.product.turn(chats[client], ask())).text == text

        await load.round(turn, each=TURNS_PER_CHAT)
    load.record(f"{measure}-{size}", "turns/s")


async def streams(bench):
    text = corpus.tokens(TOKENS_PER_STREAM)
    ask, chats = bench.script(Reply([Say(text)])), await bench.seed(20, STREAMS)
    rates, medians, first_tokens = [], [], []
    for _ in range(bench.rounds):
        started = time.perf_counter()
        finished = await asyncio.gather(*(bench.product.turn(chat, ask()) for chat in chats))
        rates.append(STREAMS * TOKENS_PER_STREAM / (time.perf_counter() - started))
        assert all(turn.text == text for turn in finished)
        medians.append(statistics.median(turn.first_token_ms for turn in finished))
        first_tokens += (turn.first_token_ms for turn in finished)
        await bench.settle()
    bench.record("stream-tokens", "tokens/s", rates)
    bench.record("stream-first-token", "ms", medians, p99_ms=round(percentile(first_tokens, 0.99)))


async def listing(bench, measure="list"):
    for _ in range(LISTED_CHATS - await bench.product.list_chats()):
        await bench.product.create_chat([corpus.message(0)])
    load = Load(bench)

    async def list_chats(_):
        assert await bench.product.list_chats() == LISTED_CHATS

    for _ in range(bench.rounds):
        await load.round(list_chats, seconds=ROUND_SECONDS)
    load.record(measure, "requests/s")


async def fetch(bench, size):
    (chat,), load = await bench.seed(size), Load(bench)

    async def fetch_chat(_):
        assert await bench.product.fetch_chat(chat) == size

    for _ in range(bench.rounds):
        await load.round(fetch_chat, seconds=ROUND_SECONDS)
    load.record(f"fetch-{size}", "chats/s")


async def measure(bench):
    await first_token(bench)
    for size in (20, 200):
        await turns(bench, size)
    await streams(bench)
    await listing(bench)
    for size in (20, 1000):
        await fetch(bench, size)
