"""Waits for something that happens in the background."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 60


async def eventually(condition):
    """Calls `condition`, sync or async, until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        result = condition()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, "The condition never came true."
        await asyncio.sleep(0.05)
