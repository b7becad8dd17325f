"""The gRPC defaults that callers must not inherit."""

import asyncio
import base64

from tests.support.chat import new_id
from tests.support.exports import PNG
from tests.support.remains import schemas_holding, unique_word
from tests.support.waiting import eventually
from threadkeep.common.channels import open_channel
from threadkeep.common.settings import GrpcSettings
from threadkeep.protos.registry.v1 import registry_pb2

# With no cap on the backoff, these take minutes.
ATTEMPTS = 16


async def test_a_service_that_stays_down_is_still_tried_often():
    attempts = []

    def hang_up(_, writer):
        attempts.append(writer)
        writer.close()

    (service,) = registry_pb2.DESCRIPTOR.services_by_name.values()
    settings = GrpcSettings(service_token="unused-in-this-test")
    async with await asyncio.start_server(hang_up, "127.0.0.1") as server:
        host, port = server.sockets[0].getsockname()
        async with open_channel(f"{host}:{port}", service, settings) as channel:
            channel.get_state(try_to_connect=True)

            assert await eventually(lambda: len(attempts) >= ATTEMPTS)


async def test_a_file_over_4_mb_crosses_both_ways_and_goes_with_its_chat(stack, client):
    chat, word = client.chat(), unique_word()
    image = PNG + word.encode() + bytes(5 * 2**20)
    file = {"id": new_id(), "name": "large.png", "mediaType": "image/png", "size": len(image)}
    data = {"data": base64.b64encode(image).decode()}
    await chat.say("What is this?", message={"attachments": [file | data]})

    download = await client.http.get(f"/api/chat/{chat.id}/attachments/{file['id']}")

    assert download.content == image
    assert await schemas_holding(stack, word) == {"history"}
    await chat.delete()
    assert await schemas_holding(stack, word) == set()
