"""Reads of a tree. Each is one statement, and so sees one moment."""

from collections.abc import Iterable, Sequence
from typing import Any

from threadkeep.common.database import Pool
from threadkeep.history.content import text_view
from threadkeep.history.store.conversations import Scope, read_open
from threadkeep.protos.history.v1 import history_pb2 as pb

PAGE_ENTRIES = 1000
PAGE_BYTES = 1 << 20
BRANCH_BYTES = 8 << 20

# Lost edits have cursors of their own, and count towards the page's bounds like messages.
_PULL = """
SELECT c.owner_id = $1 AS owned, c.state, c.cursor, c.tag, c.active_leaf_id::text,
    c.active_leaf_cursor, history.was_issued(c, $3, $4) AS issued, ARRAY(
    SELECT (id::text, parent_id::text, content, origin, position, cursor, lost_change_id)
    FROM (
        SELECT *, sum(length(content)) OVER (
            ORDER BY cursor ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS bytes_before
        FROM (
            (
                SELECT id, parent_id, content, origin, position, cursor, NULL AS lost_change_id
                FROM history.messages WHERE conversation_id = $2 AND cursor > $3 AND cursor > 0
                ORDER BY cursor LIMIT $5
            ) UNION ALL (
                SELECT message_id, NULL, text, NULL, NULL, cursor, change_id
                FROM history.lost_edits WHERE conversation_id = $2 AND cursor > $3
                ORDER BY cursor LIMIT $5
            )
            ORDER BY cursor LIMIT $5
        ) AS entries
    ) AS page
    WHERE c.owner_id = $1 AND coalesce(bytes_before, 0) < $6
    ORDER BY cursor
) AS entries
FROM history.conversations AS c WHERE c.id = $2
"""

_BRANCH = """
SELECT c.owner_id = $1 AS owned, c.state, ARRAY(
    WITH RECURSIVE branch AS (
        SELECT m.*, 1 AS count, coalesce(length(m.content), 0) AS bytes
        FROM history.message($2, coalesce($3, c.active_leaf_id, (
            SELECT id FROM history.messages
            WHERE conversation_id = $2 AND cursor > 0 AND content IS NOT NULL
            ORDER BY cursor DESC LIMIT 1
        ))) AS m
        UNION ALL
        SELECT m.*, b.count + 1, b.bytes + coalesce(length(m.content), 0)
        FROM branch AS b, history.message($2, b.parent_id) AS m
        WHERE b.count < $4 AND b.bytes < $5
    )
    SELECT (id::text, parent_id::text, content, origin, position) FROM branch
    WHERE c.owner_id = $1 AND content IS NOT NULL
    ORDER BY count DESC
) AS messages
FROM history.conversations AS c WHERE c.id = $2
"""

_BY_IDS = """
SELECT c.owner_id = $1 AS owned, c.state, ARRAY(
    SELECT (m.id::text, m.parent_id::text, m.content, m.origin, m.position)
    FROM unnest($3::uuid[]) AS wanted (id), history.message($2, wanted.id) AS m
    WHERE c.owner_id = $1
    ORDER BY m.position
) AS messages
FROM history.conversations AS c WHERE c.id = $2
"""


async def pull(
    pool: Pool, scope: Scope, since: pb.Cursor, page_size: int
) -> pb.PullChangesResponse:
    limit = page_size or PAGE_ENTRIES
    head = await read_open(pool, _PULL, scope, since.value, since.tag, limit, PAGE_BYTES)
    if not head:
        return pb.PullChangesResponse(reset=bool(since.value or since.tag))
    if not head["issued"]:
        return pb.PullChangesResponse(reset=True)

    page = pb.PullChangesResponse(active_leaf_id=head["active_leaf_id"])
    size = last = 0
    for key, parent_id, content, origin, position, cursor, lost_change_id in head["entries"]:
        if lost_change_id:
            page.lost_edits.add(change_id=lost_change_id, message_id=key, text=content.decode())
        else:
            page.messages.add(
                id=key, parent_id=parent_id, content=content, origin=origin, position=position
            )
        size, last = size + len(content or b""), cursor
    is_full = len(head["entries"]) == limit or size >= PAGE_BYTES
    page.cursor.value = last if is_full else head["cursor"]
    # The newest tag, even on an early page: which rows that page skips depends on later writes.
    page.cursor.tag = head["tag"]
    page.has_more = page.cursor.value < head["cursor"]
    page.active_leaf_moved = since.value < head["active_leaf_cursor"] <= page.cursor.value
    return page


async def branch(
    pool: Pool, scope: Scope, leaf_id: str | None, limit: int, view: int
) -> list[pb.Message]:
    row = await read_open(pool, _BRANCH, scope, leaf_id, limit, BRANCH_BYTES)
    return _messages(row["messages"] if row else (), view)


async def by_ids(pool: Pool, scope: Scope, ids: Iterable[str], view: int) -> list[pb.Message]:
    row = await read_open(pool, _BY_IDS, scope, set(ids))
    return _messages(row["messages"] if row else (), view)


def _messages(rows: Sequence[tuple[Any, ...]], view: int) -> list[pb.Message]:
    return [
        pb.Message(
            id=key,
            parent_id=parent_id,
            content=text_view(content) if content and view == pb.MESSAGE_VIEW_TEXT else content,
            origin=origin,
            position=position,
        )
        for key, parent_id, content, origin, position in rows
    ]
