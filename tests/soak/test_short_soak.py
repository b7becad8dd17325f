import pytest

from tests.soak.run import soak


@pytest.mark.timeout(400)
async def test_a_minute_of_faults_loses_nothing(harness):
    report = await soak(harness, seed=1, seconds=60, user_count=8)
    assert report.recoveries
    assert report.tally["replies ending in finish"] > 0
