import json
import time
from uuid import UUID

import click
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from threadkeep.client import CallError, Client, ClientSettings, pages
from threadkeep.common.settings import ConfigurationError
from threadkeep.protos.registry.v1.registry_pb2 import (
    GetConversationRequest,
    ListMarkedConversationsRequest,
)
from threadkeep.protos.threadstate.v1.threadstate_pb2 import GetBranchRequest, Window

ALL_HELD = Window(max_messages=200)
POLL_SECONDS = 0.25

owner_argument = click.argument("owner_id", type=click.UUID)
conversation_argument = click.argument("conversation_id", type=click.UUID)


class _Admin(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CallError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Admin)
def command() -> None:
    """Look up and delete users' data, through the services.

    Reads the variables that `threadkeep env` prints, and writes JSON.
    """


def _connect() -> Client:
    try:
        settings = ClientSettings.load()
    except ConfigurationError as error:
        hint = 'For a local install, run: eval "$(threadkeep env)"'
        raise click.ClickException(f"{error}\n{hint}") from None
    return click.get_current_context().with_resource(Client(settings))


def _show(message: Message, *, indent: int | None = None) -> None:
    click.echo(json.dumps(MessageToDict(message), ensure_ascii=False, indent=indent))


@command.command()
@click.option("--email", default="", help="Only accounts with this address.")
def owners(email: str) -> None:
    """List owners, one to a line."""
    for owner in _connect().owners(email):
        owner.ClearField("custom_instructions")
        _show(owner)


@command.command()
@owner_argument
def conversations(owner_id: UUID) -> None:
    """List an owner's conversations, one to a line."""
    for conversation in _connect().conversations(str(owner_id)):
        _show(conversation)


@command.command()
@owner_argument
@conversation_argument
@click.option("--leaf", type=click.UUID, help="The branch's last message. Default: the newest.")
def memory(owner_id: UUID, conversation_id: UUID, leaf: UUID | None) -> None:
    """Show what ThreadState holds of one branch."""
    client = _connect()
    names = {"owner_id": str(owner_id), "conversation_id": str(conversation_id)}
    # ThreadState alone would take a mistyped id for an empty conversation.
    client.registry.GetConversation(GetConversationRequest(**names))
    request = GetBranchRequest(**names, leaf_id=str(leaf) if leaf else None, window=ALL_HELD)
    _show(client.threadstate.GetBranch(request).branch, indent=2)


@command.command()
@owner_argument
@conversation_argument
@click.option(
    "--wait",
    "patience",
    type=click.FloatRange(min=0),
    default=60,
    show_default=True,
    help="Seconds to wait for a gateway's sweep to finish the deletion.",
)
@click.confirmation_option(prompt="Delete this conversation for good, on every device?")
def delete(owner_id: UUID, conversation_id: UUID, patience: float) -> None:
    """Delete a conversation, the model's memory first."""
    client = _connect()
    client.delete_conversation(str(owner_id), str(conversation_id))
    deadline = time.monotonic() + patience
    while _awaits_sweep(client, str(owner_id), str(conversation_id)):
        if time.monotonic() >= deadline:
            raise click.ClickException(
                "The conversation is hidden and its memory is erased, but its history stays until "
                "a gateway's sweep has run."
            )
        time.sleep(POLL_SECONDS)
    click.echo(json.dumps({"deleted": str(conversation_id)}))


def _awaits_sweep(client: Client, owner_id: str, conversation_id: str) -> bool:
    request = ListMarkedConversationsRequest(owner_id=owner_id, page_size=1000)
    return any(
        marked.conversation_id == conversation_id
        for page in pages(client.registry.ListMarkedConversations, request)
        for marked in page.conversations
    )
