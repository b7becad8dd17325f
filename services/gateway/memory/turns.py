"""One question and its reply, as the model's memory sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from threadkeep.gateway.attachments.files import image_urls
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import ApiError
from threadkeep.gateway.memory.budget import Budget
from threadkeep.gateway.memory.claims import (
    LEASE_SECONDS,
    STATES,
    Claim,
    State,
    end_turn,
    new_lease,
)
from threadkeep.gateway.memory.documents import document_sections
from threadkeep.gateway.memory.prompt import build_prompt, room_beside
from threadkeep.gateway.memory.rebuild import MemoryStatus, rebuild_branch
from threadkeep.gateway.memory.summary_plan import next_step
from threadkeep.gateway.memory.thread import Thread
from threadkeep.gateway.memory.titles import deserves_title, write_title
from threadkeep.gateway.memory.tokens import join_within
from threadkeep.gateway.messages import Artifact
from threadkeep.gateway.models.catalogue import Model
from threadkeep.gateway.models.chat import ChatMessage
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb


@dataclass(frozen=True)
class Question:
    id: str
    parent_id: str | None
    text: str
    #: The text of its attachments, resources and templates. Cut to fit, where `text` is refused.
    attached: Sequence[str] = ()
    #: `data:` URLs by attachment id. Memory keeps only the ids.
    images: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    """A reply that this gateway has the right to write."""

    lease: pb.Lease
    model: Model
    budget: Budget
    #: What memory held when the turn began. A resumed turn began elsewhere.
    branch: pb.Branch | None


@dataclass(frozen=True)
class Begun:
    turn: Turn
    prompt: list[ChatMessage]
    #: For a `thread-memory-status` part, when there is something to say.
    status: MemoryStatus | None


def budget_for(model: Model, reserved_tokens: int = 0) -> Budget:
    return Budget(model.context_tokens, reserved_tokens, model.supports_images)


def check_fits(question: Question, budget: Budget, instructions: str = "") -> int:
    """Refuse a question that the model cannot take. Returns the tokens that it leaves free."""
    typed = pb.Message(text=question.text, image_ids=list(question.images))
    return room_beside(typed, instructions, budget)


async def begin_turn(
    gateway: Gateway,
    owner_id: str,
    conversation_id: str,
    reply_id: str,
    question: Question,
    *,
    model: Model,
    budget: Budget,
    instructions: str,
    synced: bool,
    use_history: bool,
) -> Begun | Claim:
    """Record the question and claim the reply, or return the claim that was made before."""
    free = check_fits(question, budget, instructions)
    lease = new_lease(owner_id, conversation_id, reply_id)
    request = pb.BeginTurnRequest(
        lease=lease,
        lease_seconds=LEASE_SECONDS,
        model_id=model.id,
        question_id=question.id,
        parent_id=question.parent_id,
        text=question.text,
        attached_text=join_within(question.attached, min(free, budget.attached_tokens)),
        image_ids=list(question.images),
        window=budget.window(),
        refuse_gap=synced,
        refuse_withheld=synced and use_history,
    )
    response = await gateway.threadstate.BeginTurn(request)
    rebuilt = response.needs_rebuild
    if rebuilt:
        thread = Thread(gateway, owner_id, conversation_id)
        await rebuild_branch(thread, question.parent_id, budget, consent=use_history)
        request.refuse_gap = request.refuse_withheld = False
        response = await gateway.threadstate.BeginTurn(request)
    if response.HasField("earlier"):
        return Claim.of(response.earlier)

    branch = response.branch
    prompt = build_prompt(branch, instructions, budget)
    images = dict(question.images)
    if synced and budget.sees_images:
        images |= await _earlier_images(gateway, lease, prompt.image_ids - images.keys())
    return Begun(
        Turn(lease, model, budget, branch),
        prompt.chat_messages(images),
        _status(branch, rebuilt=rebuilt),
    )


async def _earlier_images(gateway: Gateway, lease: pb.Lease, ids: set[str]) -> dict[str, str]:
    if not ids:
        return {}
    try:
        return await image_urls(gateway, lease.owner_id, lease.conversation_id, list(ids))
    except ApiError:
        await end_turn(gateway, lease, "released")
        raise


def _status(branch: pb.Branch, *, rebuilt: bool) -> MemoryStatus | None:
    if rebuilt:
        return "consent-needed" if any(m.withheld for m in branch.messages) else "rebuilt"
    return "context-gone" if branch.has_gap and not branch.summaries else None


async def complete_turn(
    gateway: Gateway, turn: Turn, text: str, artifacts: Sequence[Artifact] | None = None
) -> State:
    """Store the final answer. Any state but "completed" means that it was not stored."""
    documents = join_within(document_sections(artifacts), turn.budget.attached_tokens)
    request = pb.CompleteTurnRequest(lease=turn.lease, text=text, attached_text=documents)
    state = STATES[(await gateway.threadstate.CompleteTurn(request)).state]
    if state == "completed":
        _schedule_upkeep(gateway, turn, request)
    return state


def _schedule_upkeep(gateway: Gateway, turn: Turn, reply: pb.CompleteTurnRequest) -> None:
    """Most turns need none, which the branch in hand shows without another call."""
    lease, branch = turn.lease, turn.branch
    thread = Thread(gateway, lease.owner_id, lease.conversation_id)
    if branch:
        branch.messages.add(
            id=lease.reply_id,
            role=pb.ROLE_ASSISTANT,
            text=reply.text,
            attached_text=reply.attached_text,
        )
    if gateway.memory_settings.model_titles and (not branch or deserves_title(branch)):
        gateway.tasks.spawn(write_title(thread, lease.reply_id, turn.model))
    if not branch or next_step(branch, turn.budget):
        gateway.summariser.catch_up(thread, lease.reply_id, turn.model, turn.budget)
