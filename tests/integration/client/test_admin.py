import json
import secrets

import pytest
from click.testing import CliRunner

from tests.support.chat import ChatClient, new_id
from tests.support.remains import places_holding, unique_word
from tests.support.threadstate import settings_for
from threadkeep.cli import main
from threadkeep.client import Client
from threadkeep.protos.registry.v1.registry_pb2 import NewCredential, SignInRequest


@pytest.fixture
def admin(stack):
    return lambda *arguments, **options: CliRunner(env=stack.env).invoke(
        main, ["admin", *arguments], **options
    )


def lines_of(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_an_owner_is_found_by_email(stack, admin):
    email = f"{unique_word()}@example.com"
    device = NewCredential(secret_hash=secrets.token_bytes(32))
    with Client(settings_for(stack)) as client:
        request = SignInRequest(issuer="test", subject=new_id(), email=email, device=device)
        owner_id = client.registry.SignIn(request).identity.owner.id

    assert [found["id"] for found in lines_of(admin("owners", "--email", email))] == [owner_id]


async def test_a_conversation_is_listed_and_deleted_everywhere(stack, owner, admin):
    chat, word = owner.chat(), unique_word()
    await chat.say(word)
    assert [row["title"] for row in lines_of(admin("conversations", owner.owner_id))] == [word]

    for _ in range(2):
        assert lines_of(admin("delete", owner.owner_id, chat.id, "--yes")) == [{"deleted": chat.id}]

    assert await places_holding(stack, word) == set()
    assert chat.id in (await owner.list())["deletedIds"]


async def test_nothing_is_deleted_for_the_wrong_owner_or_without_a_yes(stack, owner, admin):
    chat = owner.chat()
    await chat.say("Keep me")

    async with ChatClient(stack.url) as stranger:
        wrong_owner = admin("delete", stranger.owner_id, chat.id, "--yes")
    declined = admin("delete", owner.owner_id, chat.id, input="n\n")

    assert (wrong_owner.exit_code, declined.exit_code) == (1, 1)
    assert "CONVERSATION_NOT_FOUND" in wrong_owner.stderr
    assert (await chat.thread()).json()["restored"]


def test_missing_settings_are_named():
    result = CliRunner(env={"THREADKEEP_SERVICE_TOKEN": None}).invoke(main, ["admin", "owners"])
    assert "THREADKEEP_SERVICE_TOKEN" in result.stderr
    assert "threadkeep env" in result.stderr
