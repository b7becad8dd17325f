"""Large inputs: 10,000 chats for one owner, a 500 MB import, a million messages in the database."""

import asyncio
import sys
import time
from functools import partial
from itertools import count

import aiohttp
import asyncpg

from tests.benchmarks import corpus
from tests.benchmarks.exports import rare_word, write_export
from tests.benchmarks.figures import percentile
from tests.benchmarks.products.product import Chat, TurnFailed
from tests.benchmarks.products.threadkeep import new_id
from tests.benchmarks.scenarios import api
from threadkeep.testing.model import Reply

SEARCH_SAMPLES = 9
WATCH_SECONDS = 0.25
# Cut to this, 900,000 messages make an export of just over 500 MB.
LONGEST_TEXT_IN_LARGE_EXPORT = 460


async def _import_from_the_command_line(owner, path):
    """Returns the seconds that it took."""
    body = {"name": "Benchmark"}
    token = (await owner.call("POST", "/api/auth/tokens", json=body))["token"]
    command = [sys.executable, "-m", "threadkeep", "import", path, "--url", owner.url]
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command, "--token", token, stdout=asyncio.subprocess.PIPE
    )
    report, _ = await process.communicate()
    assert report.endswith(b" 0 skipped.\n"), report
    return time.perf_counter() - started


async def _database_bytes(bench):
    connection = await asyncpg.connect(bench.product.server.env["THREADKEEP_DATABASE_URL"])
    try:
        return await connection.fetchval("SELECT pg_database_size(current_database())")
    finally:
        await connection.close()


async def _search(bench, suffix):
    queries = {
        "rare": rare_word,
        "common": lambda number: corpus.WORDS[40 + number],
        "two-words": lambda number: f"{corpus.WORDS[50 + number]} {corpus.WORDS[700 + number]}",
        "chinese": lambda number: corpus.CHINESE_WORDS[150 + number],
    }

    async def search(unasked):
        params = {"q": next(unasked)}
        assert (await bench.product.call("GET", "/api/chat/search", params=params))["results"]

    for name, query in queries.items():
        times = await bench.timings(partial(search, map(query, count())), SEARCH_SAMPLES)
        bench.record(f"search-{name}{suffix}", "ms", times)


async def _export(bench):
    started, size = time.perf_counter(), 0
    async with bench.product.http.get("/api/chat/export") as response:
        async for data in response.content.iter_any():
            size += len(data)
    bench.record("export", "MB/s", [size / 1e6 / (time.perf_counter() - started)])


async def _large_import(bench, path):
    """Another owner chats throughout."""
    ask, first_tokens, memory, errors = bench.script(Reply([corpus.answer(0)])), [], [], 0
    async with bench.product.another_owner() as importer, bench.product.another_owner() as other:
        importing = asyncio.create_task(_import_from_the_command_line(importer, path))
        while not importing.done():
            try:
                first_tokens.append((await other.turn(Chat(new_id(), None), ask())).first_token_ms)
            except (aiohttp.ClientError, TurnFailed):
                errors += 1
            memory.append(bench.product.mebibytes("gateway") + bench.product.mebibytes("reader"))
            await asyncio.sleep(WATCH_SECONDS)
    bench.record("large-import-size", "MB", [path.stat().st_size / 1e6])
    bench.record("large-import", "s", [importing.result()])
    bench.record("large-import-memory", "MB", [max(memory) * 2**20 / 1e6])
    median, p99 = percentile(first_tokens, 0.5), round(percentile(first_tokens, 0.99))
    bench.record("first-token-during-import", "ms", [median], p99_ms=p99, errors=errors)


async def measure(bench):
    share = 10 if bench.quick else 1
    path = bench.product.data_dir.with_name("export.json")

    chats, size_before = 10_000 // share, await _database_bytes(bench)
    write_export(path, chats, 10)
    bench.record("import", "s", [await _import_from_the_command_line(bench.product, path)])
    await bench.settle()
    growth = await _database_bytes(bench) - size_before
    bench.record("stored-per-message", "kB", [growth / (chats * 10) / 1000])
    await _search(bench, "")
    await api.listing(bench, "list-of-many")
    await _export(bench)

    write_export(path, 3000 // share, 300, longest_text=LONGEST_TEXT_IN_LARGE_EXPORT)
    # A new process, so that its memory is the import's and not an earlier scenario's.
    bench.product.restart()
    await _large_import(bench, path)
    await bench.settle()
    await _search(bench, "-in-a-million")
    await api.turns(bench, 20, "turns-in-a-million")
