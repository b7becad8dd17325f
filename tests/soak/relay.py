"""A TCP relay in front of a server, so that the network to it can be cut while it runs on."""

import asyncio
from contextlib import suppress

from threadkeep.local.address import free_address


class Relay:
    def __init__(self, behind):
        self.address = free_address()
        self._behind = behind
        self._writers = set()
        self._listener = None

    async def open(self):
        if self._listener is None:
            address = self.address
            self._listener = await asyncio.start_server(self._carry, address.host, address.port)

    def cut(self):
        """Resets every connection and refuses new ones."""
        if self._listener:
            self._listener.close()
            self._listener = None
        for writer in self._writers:
            writer.transport.abort()

    async def close(self):
        while self._listener or self._writers:
            self.cut()
            await asyncio.sleep(0.01)

    async def _carry(self, client_reader, client):
        ends = [client]
        self._writers.add(client)
        try:
            with suppress(OSError):
                behind = self._behind
                server_reader, server = await asyncio.open_connection(behind.host, behind.port)
                ends.append(server)
                self._writers.add(server)
                await asyncio.gather(_copy(client_reader, server), _copy(server_reader, client))
        finally:
            for writer in ends:
                self._writers.discard(writer)
                writer.close()


async def _copy(reader, writer):
    with suppress(OSError):
        while (data := await reader.read(65536)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
    writer.close()
