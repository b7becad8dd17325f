"""Users at work while parts fail, and then the check."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass
from random import Random

from tests.soak.checker import check
from tests.soak.cluster import running_cluster
from tests.soak.faults import break_things
from tests.soak.levels import Levels
from tests.soak.persistence import persistent_http
from tests.soak.user import PACED_REPLY, User
from threadkeep.testing.model import Reply, Say


@dataclass
class Report:
    tally: Counter
    recoveries: list
    levels: dict
    exceptions: list


async def soak(harness, *, seed, seconds, user_count):
    """Raises if anything was lost, doubled, leaked or left spinning."""
    tally = Counter()
    paced = harness.model.script(Reply([Say(PACED_REPLY)], chunks_per_second=25), repeat=True)
    async with running_cluster(harness) as cluster, AsyncExitStack() as clients:
        users = []
        for number in range(user_count):
            random = Random(f"{seed} user {number}")
            http = await clients.enter_async_context(persistent_http(cluster.urls, random))
            users.append(User(http, random, harness.model, paced.marker, tally))
        levels, stopping = Levels(cluster), asyncio.Event()
        async with asyncio.TaskGroup() as group:
            group.create_task(levels.sample_until(stopping))
            for user in users:
                user.neighbours = [other for other in users if other is not user]
                group.create_task(user.act_until(stopping))
            recoveries = await break_things(cluster, Random(seed), seconds, tally)
            stopping.set()
        await check(cluster.stack, users)
        logs = "".join(part.server.output() for part in cluster.parts.values())
    exceptions = [line for line in logs.splitlines() if '"frames"' in line]
    return Report(tally, recoveries, levels.early_and_late(), exceptions)
