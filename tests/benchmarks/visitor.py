"""A person at a product's page, in a Chromium profile of their own."""

import asyncio
import secrets
import shutil
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from tests.benchmarks import corpus
from tests.benchmarks.link import Link
from threadkeep.testing.model import Reply, Say

PATIENCE_SECONDS = 90
INSTALL_SECONDS = 3
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Whatever a page asks for, it can reach only the product.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def unique_word():
    return f"Word{secrets.token_hex(4)}"


class Visitor:
    def __init__(self, bench, page, link):
        self.page = page
        self.link = link
        self.script_kilobytes = 0
        """The JavaScript that had arrived when the last reply began to show."""
        self._bench = bench

    async def evaluate(self, expression, argument=None):
        return await asyncio.wait_for(self.page.evaluate(expression, argument), PATIENCE_SECONDS)

    async def open(self, chat):
        await self.page.goto(f"{self.link.url}/c/{chat.id}", wait_until="commit")
        return await self._loaded()

    async def install(self):
        """A first visit, long enough for a service worker to fill its cache."""
        await self.page.goto(self.link.url)
        await asyncio.sleep(INSTALL_SECONDS)
        await self.settle()

    async def reload(self):
        """Milliseconds until the last message is visible."""
        self.link.received.clear()
        await self.page.reload(wait_until="commit")
        return await self._loaded()

    async def ask(self, rest="", chunks_per_second=100):
        """Milliseconds from Enter until the reply's first token is visible. Waits for its last."""
        first, last = unique_word(), unique_word()
        steps = [f"**{first}** ", Say(rest or corpus.tokens(30)), f" **{last}**"]
        ask = self._bench.script(Reply(steps, chunks_per_second))
        await self.page.locator(self._bench.product.composer).click()
        await self.page.keyboard.insert_text(ask())
        await asyncio.sleep(0.2)
        await self.evaluate("word => bench.time('keydown', word)", first)
        await self.page.keyboard.press("Enter")
        elapsed = await self.evaluate("bench.elapsed")
        self.script_kilobytes = self.link.kilobytes(r"\.m?js$")
        await self.evaluate("word => bench.whenVisible(word)", last)
        await self.settle()
        return elapsed

    async def settle(self):
        await self.link.until_quiet()
        await self._bench.settle()

    async def _loaded(self):
        elapsed = await self.evaluate("bench.loaded")
        # Loading the page is timed as a whole; long tasks are counted from here on.
        await self.evaluate("bench.longTasks.splice(0)")
        await self.settle()
        return elapsed


@asynccontextmanager
async def new_visitor(bench, **options):
    """The profile is on disk, so that the HTTP cache and IndexedDB behave as they do for people."""
    product = bench.product
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        async with async_playwright() as playwright, Link(product.server.address).opened() as link:
            context = await playwright.chromium.launch_persistent_context(
                profile,
                executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
                args=FLAGS,
                locale="en-US",
                viewport={"width": 1280, "height": 800},
                **options,
            )
            context.set_default_timeout(PATIENCE_SECONDS * 1000)
            cookies = product.cookies().items()
            await context.add_cookies(
                [{"name": n, "value": v, "url": link.url} for n, v in cookies]
            )
            await context.add_init_script(path=Path(__file__).with_name("watch.js"))
            await context.add_init_script(f"if (location.host) {{ {product.page_script} }}")
            try:
                yield Visitor(bench, context.pages[0], link)
            finally:
                await context.close()
