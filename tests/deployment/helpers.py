"""What the tests of each way to deploy share. They run inside `engine.py`'s namespace."""

import subprocess

import httpx

from tests.support.chat import ChatClient
from tests.support.waiting import eventually


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


async def wait_until_connected(url):
    async def connected():
        try:
            readiness = httpx.get(f"{url}/readyz", trust_env=False).json()
        except httpx.TransportError:
            return False
        return set(readiness["connected"]) == {"registry", "threadstate", "history", "redis"}

    await eventually(connected)


async def assert_serves_a_chat(url, model, access_code):
    """The page, then two turns through every service, the second of which recalls the first."""
    await wait_until_connected(url)
    assert "<script" in httpx.get(url, trust_env=False).text
    admitted = httpx.post(f"{url}/api/auth/access", json={"code": access_code}, trust_env=False)
    script = model.script("Noted.", "Tangerine.")
    async with ChatClient(url, admitted.raise_for_status().cookies) as client:
        chat = client.chat("synced")
        await chat.say(f"My cat is Tangerine. {script.marker}")
        await chat.say("What is my cat called?")
        stored = await client.http.get(f"/api/chat/{chat.id}/messages")

    assert "My cat is Tangerine" in script.requests()[1].prompt
    assert len(stored.json()["messages"]) == 4
