"""A client that does what the page does when a request fails: it tries again, on any replica."""

import asyncio
import json
import time

import httpx

from tests.support.chat import ENDINGS, ReplyStream

PATIENCE_SECONDS = 120
RETRY_SECONDS = 0.2
# Longer than the gap between a stream's pings.
SILENCE_SECONDS = 30


async def attempts(what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        await asyncio.sleep(RETRY_SECONDS)
    raise AssertionError(f"{what} had no outcome after {PATIENCE_SECONDS} s")


class AnyReplica(httpx.AsyncHTTPTransport):
    """Repeats a request until it gets an answer other than 503."""

    def __init__(self, urls, random):
        super().__init__(verify=False)
        self._ports = [httpx.URL(url).port for url in urls]
        self._random = random

    async def handle_async_request(self, request):
        async for _ in attempts(f"{request.method} {request.url.path}"):
            request.url = request.url.copy_with(port=self._random.choice(self._ports))
            try:
                response = await super().handle_async_request(request)
                if not response.headers.get("content-type", "").startswith("text/event-stream"):
                    raw = b"".join([chunk async for chunk in response.aiter_raw()])
                    response = httpx.Response(
                        response.status_code, headers=response.headers, content=raw
                    )
            except httpx.TransportError:
                continue
            if response.status_code != 503:
                return response
        return None


def persistent_http(urls, random):
    return httpx.AsyncClient(
        base_url=urls[0],
        transport=AnyReplica(urls, random),
        headers={"Content-Type": "application/json"},
        timeout=SILENCE_SECONDS,
    )


async def reply_to(http, body):
    """Send, and resume as often as it takes. Returns how the reply ended, and its text."""
    text, position = "", 0
    async for _ in attempts(f"The reply {body['replyId']}"):
        if position:
            request = http.build_request(
                "GET",
                f"/api/chat/{body['conversationId']}/stream",
                params={"replyId": body["replyId"]},
                headers={"Last-Event-ID": str(position)},
            )
        else:
            request = http.build_request("POST", "/api/chat", content=json.dumps(body))
        response = await http.send(request, stream=True)
        assert response.status_code == 200, (response.status_code, await response.aread())
        stream = ReplyStream(response, body["replyId"])
        try:
            await stream.to_end()
        except httpx.TransportError:
            await response.aclose()
        for event_id, event in zip(stream.ids, stream.events, strict=False):
            position = event_id
            # A reply whose stream is gone is told again from its start.
            if event["type"] == "start":
                text = ""
            elif event["type"] == "text-delta":
                text += event["delta"]
            elif event["type"] in ENDINGS:
                return event["type"], text
    return None
