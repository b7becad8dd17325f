"""The simplest client of the sync API: it pushes what it is told and applies what it pulls."""

import json

from tests.support.chat import new_id


def message(text, parent=None, role="user", **fields):
    return {
        "id": new_id(),
        "parentId": parent and parent["id"],
        "role": role,
        "parts": [{"type": "text", "text": text}],
        "createdAt": "2026-01-02T03:04:05Z",
        **fields,
    }


def chain(*texts, under=None):
    """Questions and replies in turn, each under the one before."""
    messages = []
    for text in texts:
        role = "assistant" if under and under["role"] == "user" else "user"
        messages.append(under := message(text, under, role))
    return messages


def text_of(stored):
    return "".join(part["text"] for part in stored["parts"] if part["type"] == "text")


def upsert(payload, **fields):
    change = {"id": new_id(), "type": "upsert", "messageId": payload["id"], "payload": payload}
    return change | fields


def edit(payload, text, **fields):
    return upsert(payload | {"parts": [{"type": "text", "text": text}]}, **fields)


def delete(target):
    return {"id": new_id(), "type": "delete", "messageId": target["id"]}


def switch(target):
    return {"id": new_id(), "type": "switch_branch", "messageId": target["id"]}


class Replica:
    """One device's copy of a conversation."""

    def __init__(self, http, conversation_id):
        self.http = http
        self.id = conversation_id
        self.messages = {}
        self.deleted = set()
        self.leaf = None
        self.cursor = 0
        self.tag = None

    @classmethod
    async def create(cls, client, storage="synced", title="A chat"):
        replica = cls(client.http, new_id())
        body = {"conversationId": replica.id, "title": title, "storage": storage}
        (await client.http.post("/api/chat/conversations", json=body)).raise_for_status()
        return replica

    async def new_device(self):
        other = Replica(self.http, self.id)
        await other.sync()
        return other

    @property
    def texts(self):
        return {text_of(stored) for stored in self.messages.values()}

    def parent_of(self, target):
        return self.messages[target["id"]]["parentId"]

    async def post(self, *changes, **fields):
        body = {
            "conversationId": self.id,
            "lastKnownCursor": self.cursor,
            "cursorTag": self.tag,
            "pendingLocalChanges": changes,
        }
        return await self.http.post("/api/chat/sync", content=json.dumps(body | fields))

    async def page(self, *changes, **fields):
        """One request, whose patches are applied."""
        response = await self.post(*changes, **fields)
        assert response.status_code == 200, response.text
        page = response.json()
        for patch in page["serverPatches"]:
            if patch["type"] == "upsert":
                self.messages[patch["messageId"]] = patch["data"]
            elif patch["type"] == "delete":
                self.messages.pop(patch["messageId"], None)
                self.deleted.add(patch["messageId"])
            else:
                self.leaf = patch["messageId"]
        self.cursor, self.tag = page["serverCursor"], page["cursorTag"]
        return page

    async def sync(self, *changes, **fields):
        """Push, pull to the end, and return the conflicts."""
        conflicts, more = [], True
        while more:
            page = await self.page(*changes, **fields)
            assert not page["reset"]
            conflicts += page["conflicts"]
            changes, more = (), page["hasMore"]
        return conflicts

    async def add(self, *texts, under=None):
        messages = chain(*texts, under=under)
        assert await self.sync(*map(upsert, messages)) == []
        return messages

    async def push_back(self):
        """What a client does after a reset."""
        self.cursor, self.tag = 0, None
        held = self.messages

        def depth(stored):
            return depth(held[stored["parentId"]]) + 1 if stored["parentId"] else 0

        return await self.sync(
            *(delete({"id": key}) for key in self.deleted),
            *(upsert(stored, ifMissing=True) for stored in sorted(held.values(), key=depth)),
        )

    async def convert(self, storage):
        body = {"storage": storage, "expectedCursor": self.cursor, "cursorTag": self.tag}
        return await self.http.post(f"/api/chat/{self.id}/storage", json=body)
