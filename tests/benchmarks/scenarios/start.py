"""Starting again on existing data, and the memory held when idle."""


def measure(bench):
    times = []
    for _ in range(bench.rounds):
        bench.product.stop()
        times.append(bench.product.start())
    bench.record("start", "s", times)
    bench.record("idle-memory", "MiB", [bench.product.python_mebibytes()])
