"""Files. Their names and types are in the messages that they belong to."""

from threadkeep.common.database import Pool
from threadkeep.history.errors import AttachmentNotFound
from threadkeep.history.store.conversations import Scope, locked, read_open, require_open
from threadkeep.protos.history.v1 import history_pb2 as pb

_CREATE = """
INSERT INTO history.attachments SELECT $1::uuid, $2::uuid, $3 WHERE NOT $4 OR EXISTS (
    SELECT FROM history.messages WHERE conversation_id = $1 AND $2 = ANY(attachment_ids)
)
ON CONFLICT DO NOTHING
"""

_GET = """
SELECT c.owner_id = $1 AS owned, c.state, (
    SELECT data FROM history.attachments WHERE c.owner_id = $1 AND conversation_id = $2 AND id = $3
)
FROM history.conversations AS c WHERE c.id = $2
"""


async def create(pool: Pool, scope: Scope, attachment: pb.Attachment, *, if_named: bool) -> None:
    async with locked(pool, scope) as (connection, head):
        require_open(head)
        await connection.execute(
            _CREATE, scope.conversation_id, attachment.id, attachment.data, if_named
        )


async def get(pool: Pool, scope: Scope, attachment_id: str) -> pb.Attachment:
    row = await read_open(pool, _GET, scope, attachment_id)
    if not row or row["data"] is None:
        raise AttachmentNotFound
    return pb.Attachment(id=attachment_id, data=row["data"])
