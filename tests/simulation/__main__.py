"""A long run of the sync simulator: python -m tests.simulation --schedules 10000"""

import asyncio
import sys
import tempfile
from collections import Counter

import click

from tests.simulation.simulator import build, simulator
from threadkeep.testing.harness import Harness


async def run(reports, trace):
    totals = Counter(schedules=0, failures=0)
    async for report in reports:
        totals.update(report.counts, schedules=1, failures=int(bool(report.failure)))
        if report.failure:
            print(report if trace else f"Seed {report.seed}: {report.failure.splitlines()[0]}")
        if totals["schedules"] % 100 == 0:
            print(dict(totals), flush=True)
    print(dict(totals))
    return totals["failures"]


@click.command()
@click.option("--schedules", default=1000, show_default=True)
@click.option("--first-seed", default=1, show_default=True)
@click.option("--trace", is_flag=True, help="Print every step of a schedule that fails.")
def main(schedules, first_seed, trace):
    with (
        tempfile.TemporaryDirectory() as folder,
        Harness() as harness,
        simulator(harness, build(folder)) as simulate,
    ):
        failures = asyncio.run(run(simulate(range(first_seed, first_seed + schedules)), trace))
    sys.exit(1 if failures else 0)


main()
