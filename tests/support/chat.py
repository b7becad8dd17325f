"""One owner's view of the HTTP API: list, send, and read a reply's events.

async with ChatClient(stack.url) as client:       # a new owner
    chat = client.chat()                          # no row until the first send
    reply = await chat.say("Hello")               # the whole reply; it must finish
    reply = await chat.start("More")              # or read it bit by bit:
    await reply.until("text-delta"); await chat.stop(reply); await reply.to_end()
"""

import json
from uuid import uuid4

import httpx

PATIENCE_SECONDS = 90
ENDINGS = ("finish", "error", "abort")
LATEST = object()


def new_id():
    return str(uuid4())


class ReplyStream:
    """`events` holds what has been read so far, and `ids` their event ids."""

    def __init__(self, response, reply_id, request=None):
        self.response = response
        self.id = reply_id
        self.request = request
        self.events = []
        self.ids = []
        self.done = False
        self._reader = self._read()

    @property
    def question_id(self):
        return self.request["message"]["id"]

    @property
    def types(self):
        return [event["type"] for event in self.events]

    @property
    def text(self):
        return "".join(event["delta"] for event in self.of_type("text-delta"))

    @property
    def reasoning(self):
        return "".join(event["delta"] for event in self.of_type("reasoning-delta"))

    @property
    def ending(self):
        """ "finish", "error" or "abort"; None while it runs or is paused."""
        return self.types[-1] if self.events and self.types[-1] in ENDINGS else None

    @property
    def error(self):
        return self.events[-1].get("errorText") if self.events else None

    def of_type(self, kind):
        return [event for event in self.events if event["type"] == kind]

    async def until(self, kind):
        """Read on to the next event of this type, and return it."""
        async for event in self._reader:
            if event["type"] == kind:
                return event
        raise AssertionError(f"The stream ended with no {kind}: {self.events}")

    async def to_end(self):
        async for _ in self._reader:
            pass
        return self

    async def close(self):
        await self._reader.aclose()
        await self.response.aclose()

    async def _read(self):
        # Not `aiter_lines`, which also splits at Unicode's line separators.
        unread = bytearray()
        async for data in self.response.aiter_bytes():
            unread += data
            if b"\n" not in data:
                continue
            *lines, unread = unread.split(b"\n")
            for line in lines:
                field, _, value = line.decode().partition(": ")
                if field == "id":
                    self.ids.append(int(value))
                elif value == "[DONE]":
                    self.done = True
                elif field == "data":
                    self.events.append(json.loads(value))
                    yield self.events[-1]


class Chat:
    """A conversation. Each send goes under `leaf`, the last reply that `say` finished."""

    def __init__(self, client, storage=None, conversation_id=None):
        self.http = client.http
        self.storage = storage
        self.id = conversation_id or new_id()
        self.leaf = None

    def body(self, text, *, parent_id=LATEST, message_id=None, reply_id=None, message=(), **fields):
        """The body of a send. `message` adds fields to the message, and `fields` to the body."""
        parent = self.leaf if parent_id is LATEST else parent_id
        return {
            "conversationId": self.id,
            "message": {"id": message_id or new_id(), "parentId": parent, "text": text}
            | dict(message),
            "replyId": reply_id or new_id(),
            **({"storage": self.storage} if self.storage else {}),
            **fields,
        }

    async def post(self, text, **options):
        """Send and return the plain response, for a send that should be refused."""
        return await self.http.post("/api/chat", content=json.dumps(self.body(text, **options)))

    async def start(self, text, **options):
        return await self.start_with(self.body(text, **options))

    async def start_with(self, body):
        """Send this very body: `start_with(reply.request)` repeats a send."""
        request = self.http.build_request("POST", "/api/chat", content=json.dumps(body))
        return ReplyStream(await self._open(request), body["replyId"], body)

    async def send(self, text, **options):
        """Read the reply to its end, however it ends."""
        return await (await self.start(text, **options)).to_end()

    async def say(self, text, **options):
        reply = await self.send(text, **options)
        assert reply.ending == "finish", reply.events
        self.leaf = reply.id
        return reply

    async def resume(self, reply_id=None, *, after=None, **params):
        """The stream of that reply or of the running one, or None when the server has none."""
        request = self.http.build_request(
            "GET",
            f"/api/chat/{self.id}/stream",
            params=params | ({"replyId": reply_id} if reply_id else {}),
            headers={"Last-Event-ID": str(after)} if after else {},
        )
        response = await self._open(request)
        return None if response.status_code == 204 else ReplyStream(response, reply_id)

    async def stop(self, reply):
        return await self.http.post(f"/api/chat/{self.id}/stop", json={"replyId": reply.id})

    async def decide(self, reply, interrupt_id, approved, **fields):
        body = {"replyId": reply.id, "interruptId": interrupt_id, "approved": approved, **fields}
        return await self.http.post(f"/api/chat/{self.id}/decision", json=body)

    async def thread(self):
        return await self.http.get("/api/chat/thread", params={"conversationId": self.id})

    async def delete(self):
        return await self.http.delete("/api/chat/conversations", params={"conversationId": self.id})

    async def _open(self, request):
        response = await self.http.send(request, stream=True)
        if response.status_code != 200:
            await response.aread()
        assert response.is_success, f"{response.status_code} {response.text}"
        return response


class ChatClient:
    """A new owner; or, given another client's `cookies`, that owner on another gateway."""

    def __init__(self, url, cookies=None):
        self.http = httpx.AsyncClient(
            base_url=url,
            cookies=cookies,
            headers={"Content-Type": "application/json"},
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            # The gateway is plain HTTP, and loading the CA bundle takes longer than most tests.
            verify=False,
        )

    async def __aenter__(self):
        self.owner_id = (await self.list())["ownerId"]
        return self

    async def __aexit__(self, *_):
        await self.http.aclose()

    @property
    def cookies(self):
        return self.http.cookies

    def chat(self, storage=None, conversation_id=None):
        return Chat(self, storage, conversation_id)

    async def list(self, **params):
        response = await self.http.get("/api/chat/conversations", params=params)
        return response.raise_for_status().json()
