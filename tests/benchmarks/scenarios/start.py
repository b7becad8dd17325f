"""Starting again on existing data, and the memory held when idle."""


def measure(bench):
    bench.record("start", "s", [bench.product.restart() for _ in range(bench.rounds)])
    bench.record("idle-memory", "MiB", [bench.product.python_mebibytes()])
