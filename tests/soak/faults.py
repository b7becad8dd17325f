"""The seeded schedule of faults, and how long the product takes to get over each."""

import asyncio
import time
from contextlib import suppress

import httpx

from tests.soak.persistence import attempts
from tests.support.chat import ChatClient

# From a blink to longer than the gateway's deadline and a reply's lease.
OUTAGE_SECONDS = (0.2, 0.5, 1, 1, 2, 3, 5, 9)
QUIET_SECONDS = 1
TOGETHER = (1, 1, 1, 2, 2, 3)

FAULTS = {
    "kill": lambda part: part.server.kill(),
    "freeze": lambda part: part.server.freeze(),
    "disconnect": lambda part: part.relay.cut(),
}


def is_never_killed(name):
    """A process must live for the whole run if a leak in it is to show."""
    return name.endswith("-2")


async def break_things(cluster, random, seconds, tally):
    """Returns the seconds that each recovery took, with the faults that came before it."""
    recoveries = []
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        await asyncio.sleep(QUIET_SECONDS)
        names = random.sample(list(cluster.parts), random.choice(TOGETHER))
        faults = []
        for name in names:
            fault = random.choice([f for f in FAULTS if f != "kill" or not is_never_killed(name)])
            FAULTS[fault](cluster.parts[name])
            faults.append(f"{fault} {name}")
            tally[f"faults: {fault}"] += 1
        await asyncio.sleep(random.choice(OUTAGE_SECONDS))
        await asyncio.gather(*(cluster.parts[name].restore() for name in names))
        back = time.monotonic()
        await asyncio.gather(*map(_until_it_works, cluster.urls))
        recoveries.append((time.monotonic() - back, ", ".join(faults)))
    return recoveries


async def _until_it_works(url):
    """A new owner gets two stored turns, and the gateway reaches everything, Redis included."""
    async for _ in attempts(f"Recovery at {url}"):
        with suppress(httpx.HTTPError, AssertionError):
            async with ChatClient(url) as client:
                chat = client.chat()
                await chat.say("Are you there?")
                await chat.say("Still?")
                if len((await client.http.get("/readyz")).json()["connected"]) == 4:
                    return
