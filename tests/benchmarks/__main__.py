"""The command line of the benchmarks."""

import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

import click
import uvloop

from tests.benchmarks.bench import Bench
from tests.benchmarks.figures import Results
from tests.benchmarks.products.open_webui import OpenWebUi
from tests.benchmarks.products.peer_install import install_peers
from tests.benchmarks.products.threadkeep import Threadkeep
from tests.benchmarks.scenarios.memory import measure_langgraph
from threadkeep.testing.harness import Harness

OUTPUT = Path("build/bench")
COMPARED = ("start", "api", "page", "memory")
ALONE = ("smoothness", "features", "capacity", "scale")


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(COMPARED + ALONE))
@click.option("--peer", is_flag=True, help="Measure Open WebUI and LangGraph too, in turn.")
@click.option("--peer-dir", type=Path, default=OUTPUT / "peer", help="Where they are installed.")
@click.option("--quick", is_flag=True, help="One round, and a tenth of the largest inputs.")
@click.option("--publish", is_flag=True, help="Put the figures in docs/performance.md.")
def main(groups, peer, peer_dir, quick, publish):
    """Measure these GROUPS, or all of them."""
    groups = groups or (COMPARED if peer else COMPARED + ALONE)
    programs = install_peers(peer_dir.absolute()) if peer else None
    results = Results.begin("make bench-peer" if peer else "make bench")
    path = OUTPUT / ("side-by-side.json" if peer else "alone.json")
    with Harness() as harness, tempfile.TemporaryDirectory() as scratch:

        def run(product, chosen):
            try:
                with closing(product.server):
                    _measure(Bench(product, harness.model, results, quick), chosen)
            finally:
                results.write(path)

        run(Threadkeep(harness, Path(scratch), {}), groups)
        if peer:
            open_webui = OpenWebUi(harness, Path(scratch), programs)
            run(open_webui, [group for group in groups if group in ("start", "api", "page")])
            if "api" in groups:
                with harness.redis() as redis_url:
                    open_webui.use_two_workers(redis_url)
                    run(open_webui, ["api"])
            if "memory" in groups:
                measure_langgraph(harness, programs, results, rounds=1 if quick else 3)
    results.write(path)


def _measure(bench, groups):
    if not groups:
        return
    bench.product.start()
    for group in groups:
        scenario = import_module(f"tests.benchmarks.scenarios.{group}").measure
        if group == "start":
            scenario(bench)
        else:
            uvloop.run(_as_one_user(bench, scenario))
    bench.product.stop()


async def _as_one_user(bench, scenario):
    async with bench.product.signed_in():
        await scenario(bench)


main()
