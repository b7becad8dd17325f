"""Writes the replies of schemas.py around the JSON that History stores, without decoding it."""

from datetime import datetime

import msgspec
from fastapi import Response

from threadkeep.gateway.sync.exchange import Outcome
from threadkeep.gateway.sync.stored import json_of
from threadkeep.protos.history.v1 import history_pb2 as pb


def _respond(body: object) -> Response:
    return Response(msgspec.json.encode(body), media_type="application/json")


def _patch(stored: pb.Message) -> dict[str, object]:
    if stored.origin == pb.ORIGIN_UNSPECIFIED:
        return {"type": "delete", "messageId": stored.id}
    return {"type": "upsert", "messageId": stored.id, "data": msgspec.Raw(json_of(stored))}


def sync_reply(outcome: Outcome, converted_at: datetime | None) -> Response:
    page = outcome.page
    active_leaf_id = page.active_leaf_id or None
    patches = [_patch(stored) for stored in page.messages]
    if page.active_leaf_moved:
        patches.append({"type": "switch_branch", "messageId": active_leaf_id})
    return _respond(
        {
            "serverCursor": page.cursor.value,
            "cursorTag": page.cursor.tag or None,
            "serverPatches": patches,
            "conflicts": [item.model_dump(exclude_unset=True) for item in outcome.conflicts],
            "hasMore": page.has_more,
            "reset": page.reset,
            "storage": outcome.storage,
            "convertedAt": converted_at,
            "activeLeafId": active_leaf_id,
        }
    )


def newest_messages_reply(branch: pb.ReadBranchResponse) -> Response:
    return _respond(
        {
            "messages": [msgspec.Raw(json_of(stored)) for stored in branch.messages],
            "activeLeafId": branch.messages[-1].id if branch.messages else None,
        }
    )
