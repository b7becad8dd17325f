"""`make soak`: the long run, which also holds recovery time, memory and connections to limits."""

import argparse
import asyncio
import sys
from statistics import median

from tests.soak.run import soak
from threadkeep.testing.harness import Harness

RECOVERY_SECONDS = 10
# A level may rise by a fifth, or by this much if it is small.
GROWTH = 1.2
SLACK = 10

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=30)
parser.add_argument("--users", type=int, default=24)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()

with Harness() as harness:
    report = asyncio.run(
        soak(harness, seed=options.seed, seconds=options.minutes * 60, user_count=options.users)
    )

for name, count in sorted(report.tally.items()):
    print(f"{name}: {count}")
slowest, after = max(report.recoveries)
typical = median(seconds for seconds, _ in report.recoveries)
print(f"recovery: median {typical:.2f} s, slowest {slowest:.2f} s (after {after})")
problems = [f"slow recovery after {after}"] if slowest > RECOVERY_SECONDS else []
problems += [f"unexpected exception: {line}" for line in report.exceptions]
for name, (early, late) in report.levels.items():
    print(f"{name}: {early:.0f} early, {late:.0f} late")
    if late > max(early * GROWTH, early + SLACK):
        problems.append(f"{name} grew")
sys.exit("\n".join(problems) or None)
