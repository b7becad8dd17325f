"""Threadkeep's page alone: a very long chat, switching, long tasks, and a second device."""

import asyncio
import time

from tests.benchmarks import corpus
from tests.benchmarks.products.threadkeep import new_id, switch_branch, upsert
from tests.benchmarks.scenarios.page import reload_and_send
from tests.benchmarks.visitor import new_visitor, unique_word

SAMPLES = 7
SCROLLS = 150


async def _longest_task(bench, visitor, measure):
    """Records the longest since the last call: 0 when none took over 50 ms."""
    durations = await visitor.evaluate("bench.longTasks.splice(0)")
    bench.record(measure, "ms", [max(durations, default=0)])


def _marked_turn(chat):
    """A bold word to look for, and the changes that add it to the end of the chat."""
    word, message_id = unique_word(), new_id()
    changes = [
        upsert(message_id, chat.leaf_id, "user", "More"),
        upsert(new_id(), message_id, "assistant", f"**{word}**"),
    ]
    chat.leaf_id = changes[-1]["messageId"]
    return word, [*changes, switch_branch(chat.leaf_id)]


async def long_tasks(bench, visitor):
    (chat,) = await bench.seed(5000)
    await visitor.open(chat)
    await _longest_task(bench, visitor, "long-task-syncing")

    await visitor.page.mouse.move(800, 300)
    for _ in range(SCROLLS):
        await visitor.page.mouse.wheel(0, -1500)
        await asyncio.sleep(0.02)
    await _longest_task(bench, visitor, "long-task-scrolling")

    await visitor.reload()
    reply = "\n\n".join(map(corpus.answer, range(21)))
    await visitor.ask(f"\n\n{reply}\n\nEnd", chunks_per_second=500)
    await _longest_task(bench, visitor, "long-task-streaming")


async def switching(bench, visitor):
    words = {}
    for chat in await bench.seed(200, chats=2):
        words[chat.id], changes = _marked_turn(chat)
        await bench.product.sync(chat, changes)
        await visitor.open(chat)
    times = []
    for chat_id in list(words) * SAMPLES:
        await visitor.evaluate("word => bench.time('click', word)", words[chat_id])
        await visitor.page.locator(f"nav a[href$='{chat_id}']").click()
        times.append(await visitor.evaluate("bench.elapsed"))
        await visitor.settle()
    bench.record("switch", "ms", times)


async def second_device(bench, visitor):
    """From before the change is sent, so the server's own time is counted too."""
    (chat,) = await bench.seed(20)
    await visitor.open(chat)
    times = []
    for _ in range(SAMPLES):
        word, changes = _marked_turn(chat)
        await visitor.evaluate("word => { bench.arrived = bench.whenVisible(word) }", word)
        sent_at = time.time() * 1000
        await bench.product.sync(chat, changes)
        seen_at = await visitor.evaluate("bench.arrived.then((at) => performance.timeOrigin + at)")
        times.append(seen_at - sent_at)
        await visitor.settle()
    bench.record("second-device", "ms", times)


async def measure(bench):
    async with new_visitor(bench) as visitor:
        await visitor.install()
        await long_tasks(bench, visitor)
        await switching(bench, visitor)
        await second_device(bench, visitor)
        if not bench.quick:
            await reload_and_send(bench, visitor, 50_000)
