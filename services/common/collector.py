"""Sets the garbage collector for a server."""

import gc

# At the default of 700, it would run several times in each request.
OBJECTS_BETWEEN_RUNS = 10_000


def settle_collector() -> None:
    """Call it after start-up, whose objects live for ever and need not be looked at again."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_RUNS)
