"""The Registry's two steps of a deletion: marking, and purging to a tombstone."""

from threadkeep.common.database import Pool
from threadkeep.common.errors import ConversationDeleted
from threadkeep.protos.registry.v1 import registry_pb2 as pb
from threadkeep.registry import positions
from threadkeep.registry.store import rows
from threadkeep.registry.store.conversations import ADVANCE_CURSOR, refusal

_MARK = """
UPDATE registry.conversations SET state = 'marked'
WHERE owner_id = $1 AND id = $2 AND state = 'live'
RETURNING true
"""

# The outer conditions are checked again on a row that another writer changed meanwhile.
_MARK_EXCESS = """
UPDATE registry.conversations SET state = 'marked'
WHERE owner_id = $1 AND state = 'live' AND NOT pinned AND (last_active_at, id) <= (
    SELECT last_active_at, id FROM registry.conversations
    WHERE owner_id = $1 AND state = 'live' AND NOT pinned
    ORDER BY last_active_at DESC, id DESC OFFSET $2 LIMIT 1
)
RETURNING true
"""

_PURGE = f"""
WITH o AS (
    UPDATE registry.owners SET {ADVANCE_CURSOR}
    WHERE id = $1 AND merged_into IS NULL AND NOT EXISTS (
        SELECT FROM registry.conversations WHERE id = $2 AND (owner_id <> $1 OR state = 'purged')
    )
    RETURNING cursor, cursor_at
)
INSERT INTO registry.conversations AS c (id, owner_id, state, version, changed_at)
SELECT $2, $1, 'purged', cursor, cursor_at FROM o
ON CONFLICT (id) DO UPDATE SET
    state = 'purged', title = DEFAULT, search_title = DEFAULT, pinned = DEFAULT,
    created_at = DEFAULT, last_active_at = DEFAULT,
    version = excluded.version, changed_at = excluded.changed_at
WHERE c.owner_id = $1
RETURNING true
"""

_LIST_MARKED = f"""
SELECT c.owner_id::text, c.id::text, {rows.moving_into("c.owner_id")}
FROM registry.conversations c
WHERE c.state = 'marked'
    AND ($1::uuid IS NULL OR c.id > $1) AND ($2::uuid IS NULL OR c.owner_id = $2)
ORDER BY c.id LIMIT $3
"""


async def _take_step(pool: Pool, statement: str, owner_id: str, conversation_id: str) -> None:
    """A step that was taken before succeeds again."""
    if not await pool.fetchval(statement, owner_id, conversation_id):
        error = await refusal(pool, owner_id, conversation_id)
        if not isinstance(error, ConversationDeleted):
            raise error


async def mark(pool: Pool, owner_id: str, conversation_id: str) -> None:
    await _take_step(pool, _MARK, owner_id, conversation_id)


async def purge(pool: Pool, owner_id: str, conversation_id: str) -> None:
    await _take_step(pool, _PURGE, owner_id, conversation_id)


async def mark_excess(pool: Pool, owner_id: str, keep: int) -> bool:
    """Returns whether there was any."""
    return bool(await pool.fetch(_MARK_EXCESS, owner_id, keep))


async def list_marked(
    pool: Pool, request: pb.ListMarkedConversationsRequest
) -> pb.ListMarkedConversationsResponse:
    size = request.page_size or positions.DEFAULT_PAGE_SIZE
    after = positions.id_after(request.page_token)
    found = await pool.fetch(_LIST_MARKED, after, request.owner_id or None, size + 1)
    page = [
        pb.MarkedConversation(owner_id=owner_id, conversation_id=marked_id, moving_owner_ids=moving)
        for owner_id, marked_id, moving in found[:size]
    ]
    return pb.ListMarkedConversationsResponse(
        conversations=page, next_page_token=page[-1].conversation_id if len(found) > size else ""
    )
