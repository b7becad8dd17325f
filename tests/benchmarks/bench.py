"""What every scenario is given: a product, the scripted model, and a place for its figures."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from itertools import count

import aiohttp

from tests.benchmarks import corpus
from tests.benchmarks.figures import Figure, Results, percentile
from tests.benchmarks.products.product import Product, TurnFailed, cpu_seconds
from threadkeep.testing.model import Completion, Reply, ScriptedModel

CLIENTS = 16
SETTLE_SECONDS = 30
QUIET_SECONDS = 0.2
QUIET_SHARE_OF_A_CORE = 0.15
LAST_WORD = "Lastword"

_questions = count()


@dataclass
class Bench:
    product: Product
    model: ScriptedModel
    results: Results
    quick: bool

    @property
    def rounds(self):
        return 1 if self.quick else 3

    def record(self, measure, unit, samples, **details):
        self.results.add(self.product.name, measure, Figure(unit, list(samples), **details))

    def script(self, *replies):
        """Makes questions that get these replies, and a summary whenever one is asked for."""
        summary = Completion(corpus.question(0) * 3)
        marker = self.model.script(*replies, completions=[summary], repeat=True).marker
        return lambda: f"{corpus.question(next(_questions))} {marker}"

    async def seed(self, size, chats=1):
        """Chats of that many messages. The last turn is a real one, and ends in a bold word."""
        ask = self.script(Reply([f"{corpus.answer(1)} **{LAST_WORD}**"]))
        marker = ask().rpartition(" ")[2]
        messages = [corpus.message(position) for position in range(size - 2)]
        messages = [
            (role, f"{text} {marker}" if role == "user" else text) for role, text in messages
        ]
        at_once = asyncio.Semaphore(4)

        async def seed_one():
            async with at_once:
                chat = await self.product.create_chat(messages)
                await self.product.turn(chat, ask())
                return chat

        seeded = await asyncio.gather(*(seed_one() for _ in range(chats)))
        await self.settle()
        return seeded

    async def settle(self):
        """Wait for background work to end, so that it is not counted in what comes next."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while time.monotonic() < deadline:
            before = self.cpu().total()
            await asyncio.sleep(QUIET_SECONDS)
            if self.cpu().total() - before <= QUIET_SECONDS * QUIET_SHARE_OF_A_CORE:
                return

    def cpu(self):
        groups = self.product.processes().items()
        return Counter({name: cpu_seconds(processes) for name, processes in groups})

    async def timings(self, operation, times):
        """Milliseconds for each of several calls, one after another, after one to warm up."""
        await operation()
        samples = []
        for _ in range(min(times, 3) if self.quick else times):
            started = time.perf_counter()
            await operation()
            samples.append((time.perf_counter() - started) * 1000)
        return samples


class Load:
    """Clients that each send their next request as soon as the last is answered."""

    def __init__(self, bench):
        self._bench = bench
        self._rates = []
        self._latencies = []
        self._errors = 0
        self._cpu = Counter()

    async def round(self, operation, *, seconds=None, each=None):
        """Run `operation(client_number)` for so long, or so many times in each client."""
        done_before, cpu_before = len(self._latencies), self._bench.cpu()
        started = time.perf_counter()

        async def client(number):
            for _ in range(each) if each else count():
                asked = time.perf_counter()
                if seconds and asked - started > seconds:
                    return
                try:
                    await operation(number)
                    self._latencies.append((time.perf_counter() - asked) * 1000)
                except (aiohttp.ClientError, TimeoutError, TurnFailed):
                    self._errors += 1

        await asyncio.gather(*map(client, range(CLIENTS)))
        self._rates.append((len(self._latencies) - done_before) / (time.perf_counter() - started))
        self._cpu += self._bench.cpu() - cpu_before

    def record(self, measure, unit):
        done = len(self._latencies)
        self._bench.record(
            measure,
            unit,
            self._rates,
            errors=self._errors,
            p99_ms=round(percentile(self._latencies, 0.99), 1),
            cpu_ms={name: round(used * 1000 / done, 2) for name, used in self._cpu.items()},
        )
