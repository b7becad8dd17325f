"""Memory and connections of the processes that live for the whole run."""

import asyncio
from collections import defaultdict
from statistics import median

import psutil

from tests.soak.faults import is_never_killed

SAMPLE_SECONDS = 2


class Levels:
    def __init__(self, cluster):
        self._processes = {
            name: psutil.Process(part.server.pid)
            for name, part in cluster.parts.items()
            if is_never_killed(name)
        }
        self._samples = defaultdict(list)

    async def sample_until(self, stopping):
        while not stopping.is_set():
            for name, process in self._processes.items():
                self._samples[f"{name} MiB"].append(process.memory_info().rss / 2**20)
                self._samples[f"{name} open files"].append(process.num_fds())
            await asyncio.sleep(SAMPLE_SECONDS)

    def early_and_late(self):
        """The medians of the second quarter, after warming up, and of the last."""
        return {
            name: (median(seen[len(seen) // 4 : len(seen) // 2]), median(seen[-len(seen) // 4 :]))
            for name, seen in self._samples.items()
        }
