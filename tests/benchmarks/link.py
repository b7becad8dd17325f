"""A relay between a browser and a product, which counts bytes and can be made slow.

DevTools' throttling would miss what a worker or a WebSocket moves.
"""

import asyncio
import re
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

READ_BYTES = 16 * 1024
QUIET_SECONDS = 0.5
ONE_WAY_SECONDS = 0.075
_REQUEST_LINE = re.compile(rb"[A-Z]+ (/[^ ?]*)\S* HTTP/1.1\r\n")


@dataclass
class _Direction:
    slow_bytes_per_second: float
    free_at: float = 0


class Link:
    """When slow, it has a round trip of 150 ms, 1.6 Mbit/s down and 0.75 Mbit/s up."""

    def __init__(self, target):
        self.slow = False
        self.received = Counter()
        """Bytes that reached the browser, headers included, by the path that they answer."""
        self._target = target
        self._up, self._down = _Direction(750_000 / 8), _Direction(1_600_000 / 8)
        self._busy_until = 0

    @asynccontextmanager
    async def opened(self):
        server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield self
        finally:
            server.close()

    def kilobytes(self, pattern):
        return sum(size for path, size in self.received.items() if re.search(pattern, path)) / 1000

    async def until_quiet(self):
        await asyncio.sleep(QUIET_SECONDS)
        while (left := self._busy_until + QUIET_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(left)

    async def _relay(self, from_browser, to_browser):
        from_server, to_server = await asyncio.open_connection(self._target.host, self._target.port)
        path = ""

        def note_request(data):
            nonlocal path
            if line := _REQUEST_LINE.match(data):
                path = line[1].decode()

        await asyncio.gather(
            self._carry(from_browser, to_server, self._up, note_request),
            self._carry(
                from_server, to_browser, self._down, lambda d: self.received.update({path: len(d)})
            ),
        )

    async def _carry(self, source, sink, direction, note):
        on_the_way = asyncio.Queue()

        async def deliver():
            while parcel := await on_the_way.get():
                arrives_at, data = parcel
                if (wait := arrives_at - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                if not sink.is_closing():
                    sink.write(data)
            sink.close()

        delivering = asyncio.create_task(deliver())
        with suppress(ConnectionError):
            while data := await source.read(READ_BYTES):
                note(data)
                on_the_way.put_nowait((self._arrival(direction, len(data)), data))
        on_the_way.put_nowait(None)
        await delivering

    def _arrival(self, direction, size):
        arrives_at = time.monotonic()
        if self.slow:
            sending = size / direction.slow_bytes_per_second
            direction.free_at = max(direction.free_at, arrives_at) + sending
            arrives_at = direction.free_at + ONE_WAY_SECONDS
        self._busy_until = max(self._busy_until, arrives_at)
        return arrives_at
