"""A short run of the sync simulator. `python -m tests.simulation` makes a long one."""

from collections import Counter

import pytest

from tests.simulation.simulator import build, simulator

# Multiples of 100 kill and restart a service: here the gateway, and History.
OUTAGES = [100, 400]
# A Keep, a pushed-back reply, an edit and a switch each name a message that the server lacks.
MISSING_MESSAGES = [1164, 1274, 5150, 7304, 9837]
SEEDS = [*range(1, 25), *OUTAGES, *MISSING_MESSAGES]


@pytest.mark.timeout(900)
async def test_devices_converge_and_lose_nothing(harness, tmp_path):
    totals = Counter()
    with simulator(harness, build(tmp_path)) as simulate:
        reports = [report async for report in simulate(SEEDS)]

    for report in reports:
        assert not report.failure, str(report)
        totals.update(report.counts)
    assert len(reports) == len(SEEDS)
    assert all(totals.values()), f"The schedules left something untried: {totals}"
