"""Shortcuts for tests about owners and their lists."""

from tests.support.chat import new_id
from tests.support.waiting import eventually

LIST = "/api/chat/conversations"


def error_of(response):
    return response.status_code, response.json()["code"]


def ids_of(conversations):
    return [conversation["id"] for conversation in conversations]


async def create(client, title="A chat", **fields):
    """A conversation with no messages. Returns its id."""
    body = {"conversationId": new_id(), "title": title, **fields}
    return (await client.http.post(LIST, json=body)).raise_for_status().json()["id"]


async def listed_ids(client):
    return ids_of((await client.list(pageSize=1000))["conversations"])


async def wait_until_reported_deleted(client, conversation_id):
    async def is_reported():
        return conversation_id in (await client.list())["deletedIds"]

    await eventually(is_reported)


async def issue(client, kind, **body):
    """Asks for a "link-code", a "recovery-key" or "tokens"."""
    return (await client.http.post(f"/api/auth/{kind}", json=body)).raise_for_status().json()


async def redeem(client, code):
    return await client.http.post("/api/auth/redeem", json={"code": code})


async def credentials_of(client):
    return (await client.http.get("/api/auth/credentials")).raise_for_status().json()
