"""The bytes of attachments in History."""

import asyncio
from collections.abc import Sequence

from threadkeep.gateway.attachments.reading import image_url
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import NotFound, TooLarge
from threadkeep.gateway.sync.stored import history_of
from threadkeep.protos.history.v1 import history_pb2 as pb


def check_size(gateway: Gateway, data: bytes) -> None:
    limits = gateway.limits.settings
    if len(data) > limits.max_attachment_bytes:
        raise TooLarge(limits.describe("max_attachment_bytes"))


async def store_file(
    gateway: Gateway,
    owner_id: str,
    conversation_id: str,
    attachment_id: str,
    data: bytes,
    *,
    if_named: bool = False,
) -> None:
    check_size(gateway, data)
    await history_of(gateway).CreateAttachment(
        pb.CreateAttachmentRequest(
            owner_id=owner_id,
            conversation_id=conversation_id,
            attachment=pb.Attachment(id=attachment_id, data=data),
            if_named=if_named,
        )
    )


async def load_file(
    gateway: Gateway, owner_id: str, conversation_id: str, attachment_id: str
) -> bytes | None:
    request = pb.GetAttachmentRequest(
        owner_id=owner_id, conversation_id=conversation_id, attachment_id=attachment_id
    )
    try:
        return (await history_of(gateway).GetAttachment(request)).attachment.data
    except NotFound as error:
        if error.reason != "ATTACHMENT_NOT_FOUND":
            raise
        return None


async def image_urls(
    gateway: Gateway, owner_id: str, conversation_id: str, attachment_ids: Sequence[str]
) -> dict[str, str]:
    """`data:` URLs by id, for a synced conversation. Missing files are left out."""
    files = await asyncio.gather(
        *(load_file(gateway, owner_id, conversation_id, key) for key in attachment_ids)
    )
    found = zip(attachment_ids, files, strict=True)
    return {key: url for key, data in found if data and (url := image_url(data))}
