"""Merges new search terms into their index, off the path of any request.

Left to PostgreSQL, the writer that fills the pending list merges all of it, and after a vacuum
during an import that takes seconds. A few large merges also log far less than many small ones.
"""

import asyncio
from contextlib import suppress

import structlog

from threadkeep.common.database import Pool, is_outage

# A search reads the unmerged terms in full, so they must not wait long.
MERGE_INTERVAL_SECONDS = 2
# Well within a call's deadline.
LONGEST_WAIT_SECONDS = 2

_MERGE = "SELECT gin_clean_pending_list('history.search_entries_by_term')"

_merging = asyncio.Lock()

log = structlog.get_logger()


async def keep_merging(pool: Pool) -> None:
    while True:
        await asyncio.sleep(MERGE_INTERVAL_SECONDS)
        try:
            async with _merging:
                await pool.execute(_MERGE)
        except Exception as error:
            if not is_outage(error):
                log.warning("search terms not merged", cause=type(error).__name__)


async def wait_for_merge() -> None:
    """An import adds terms faster than they can be merged, unless it waits."""
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT_SECONDS), _merging:
            pass
