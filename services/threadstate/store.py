"""ThreadState's SQL. Whatever takes several statements is a function in migrations/."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import asyncpg

from threadkeep.common.database import Pool
from threadkeep.threadstate.rules import REFUSALS

# A claim that another call has locked is left for the next renewal, so this never waits.
_RENEW_LEASES = """
WITH asked AS (
    SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::uuid[])
        AS lease (owner_id, conversation_id, reply_id, holder_id)
), renewed AS (
    UPDATE threadstate.claims SET expires_at = now() + make_interval(secs => $5)
    WHERE (conversation_id, reply_id) IN (
        SELECT conversation_id, reply_id FROM asked
        JOIN threadstate.threads USING (conversation_id, owner_id)
        JOIN threadstate.claims AS claim USING (conversation_id, reply_id, holder_id)
        WHERE state = 'running'
        FOR UPDATE OF claim SKIP LOCKED
    )
)
SELECT trouble, array_agg(asked.holder_id::text) AS holder_ids
FROM asked
LEFT JOIN threadstate.threads AS thread USING (conversation_id, owner_id)
LEFT JOIN threadstate.claims AS claim
    ON (claim.conversation_id, claim.reply_id, claim.holder_id)
     = (thread.conversation_id, asked.reply_id, asked.holder_id)
CROSS JOIN LATERAL (SELECT CASE
    WHEN thread.deleted_at IS NOT NULL THEN 'deleted'
    WHEN claim.state IS NULL OR claim.state = 'failed' THEN 'lost'
    WHEN claim.stop_requested THEN 'stopped'
END) AS verdict (trouble)
WHERE trouble IS NOT NULL
GROUP BY trouble
"""

_UNFINISHED_DELETIONS = """
SELECT owner_id::text, conversation_id::text FROM threadstate.threads
WHERE deleted_at <= now() - make_interval(secs => $1) AND NOT deletion_finished
ORDER BY deleted_at LIMIT $2
"""

_FINISH_DELETION = """
UPDATE threadstate.threads SET deletion_finished = true
WHERE owner_id = $1 AND conversation_id = $2 AND deleted_at IS NOT NULL
"""

_MOVE_OWNER = "UPDATE threadstate.threads SET owner_id = $2 WHERE owner_id = $1"


@cache
def _statement(function: str, arity: int) -> str:
    parameters = ", ".join(f"${number}" for number in range(1, arity + 1))
    return f"SELECT * FROM threadstate.{function}({parameters})"


class Store:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def call(self, function: str, *arguments: object) -> Any:
        """Run one of the schema's functions, and return its row. Text must be given as bytes."""
        try:
            return await self._pool.fetchrow(_statement(function, len(arguments)), *arguments)
        except asyncpg.RaiseError as refusal:
            raise REFUSALS[refusal.args[0]]() from None

    async def renew_leases(
        self, leases: Sequence[tuple[str, str, str, str]], seconds: int
    ) -> dict[str, list[str]]:
        """Returns the holders whose reply is "stopped", "deleted" or "lost"."""
        if not leases:
            return {}
        rows = await self._pool.fetch(_RENEW_LEASES, *zip(*leases, strict=True), seconds)
        return {row["trouble"]: row["holder_ids"] for row in rows}

    async def unfinished_deletions(self, min_age_seconds: int, limit: int) -> list[asyncpg.Record]:
        return await self._pool.fetch(_UNFINISHED_DELETIONS, min_age_seconds, limit)

    async def finish_deletion(self, owner_id: str, conversation_id: str) -> None:
        await self._pool.execute(_FINISH_DELETION, owner_id, conversation_id)

    async def move_owner(self, from_owner_id: str, to_owner_id: str) -> None:
        await self._pool.execute(_MOVE_OWNER, from_owner_id, to_owner_id)
