"""The page in Chromium: a first visit, a reload, and Enter to the first token."""

from tests.benchmarks.visitor import new_visitor

API_PATHS = r"^/(api|ws)/"


async def first_visit(bench):
    """All the JavaScript that arrives from a cold cache until a first reply begins to show."""
    # A service worker would go on to fetch, for offline use, what chatting does not wait for.
    async with new_visitor(bench, service_workers="block") as visitor:
        await visitor.page.goto(visitor.link.url)
        await visitor.ask()
        bench.record("first-visit-script", "kB", [visitor.script_kilobytes])


async def reload_and_send(bench, visitor, size, *, fast=True, slow=False):
    (chat,) = await bench.seed(size)
    samples = 2 if bench.quick else 5
    await visitor.open(chat)
    await visitor.reload()
    if fast:
        times, sizes = [], []
        for _ in range(samples):
            times.append(await visitor.reload())
            sizes.append(visitor.link.kilobytes(API_PATHS))
        bench.record(f"reload-{size}", "ms", times)
        bench.record(f"reload-bytes-{size}", "kB", sizes)
    if slow:
        visitor.link.slow = True
        bench.record(
            f"slow-reload-{size}", "ms", [await visitor.reload() for _ in range(bench.rounds)]
        )
        visitor.link.slow = False
    if fast:
        await visitor.ask()
        bench.record(f"enter-{size}", "ms", [await visitor.ask() for _ in range(samples)])


async def measure(bench):
    await first_visit(bench)
    async with new_visitor(bench) as visitor:
        await visitor.install()
        await reload_and_send(bench, visitor, 20)
        await reload_and_send(bench, visitor, 1000, fast=False, slow=True)
        await reload_and_send(bench, visitor, 5000, slow=True)
