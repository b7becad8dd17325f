"""The entry points: answer a prompt, or carry on after the user's decision."""

from dataclasses import dataclass
from typing import Any

import msgspec

from threadkeep.gateway.answering.agent.state import AgentRun
from threadkeep.gateway.answering.agent.workflow import Workflow
from threadkeep.gateway.answering.reply import Decision, Reply, Tally
from threadkeep.gateway.answering.tool_loop import ToolLoop, run_loop, settle_approval
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.library.context import ResolvedContext
from threadkeep.gateway.memory.turns import Turn
from threadkeep.gateway.messages import AgentInterruptPart, Usage
from threadkeep.gateway.models.chat import ChatMessage
from threadkeep.gateway.runs.events import Emit


@dataclass(frozen=True)
class Finished:
    usage: Usage


@dataclass(frozen=True)
class Paused:
    interrupt_id: str
    state: str
    """JSON for `resume`. It holds the chat's text and tool results."""


class _Checkpoint(msgspec.Struct):
    work: ToolLoop | AgentRun
    tally: Tally
    interrupt: dict[str, Any]


async def answer(
    gateway: Gateway, turn: Turn, prompt: list[ChatMessage], context: ResolvedContext, emit: Emit
) -> Finished | Paused:
    """Emits the reply's content. Opening and ending its stream is the caller's job."""
    reply = Reply(gateway, turn, emit, Tally())
    for part in context.parts:
        reply.show(part)
    if context.agent:
        return await _carry_on(reply, AgentRun.of(context.agent, prompt))
    return await _carry_on(reply, ToolLoop(list(prompt)))


async def resume(
    gateway: Gateway, turn: Turn, state: str, decision: Decision, emit: Emit
) -> Finished | Paused:
    """An approval runs a tool, so the caller must pass each `state` at most once."""
    checkpoint = msgspec.json.decode(state, type=_Checkpoint)
    reply = Reply(gateway, turn, emit, checkpoint.tally)
    verdict = "approved" if decision.approved else "denied"
    reply.show(AgentInterruptPart.model_validate({**checkpoint.interrupt, "decision": verdict}))
    if isinstance(checkpoint.work, AgentRun):
        await Workflow(reply, checkpoint.work).settle(decision)
    else:
        await settle_approval(reply, checkpoint.work, decision)
    return await _carry_on(reply, checkpoint.work)


async def _carry_on(reply: Reply, work: ToolLoop | AgentRun) -> Finished | Paused:
    if isinstance(work, AgentRun):
        outcome = await Workflow(reply, work).advance()
    else:
        outcome = await run_loop(reply, work, reply.tools)
    if isinstance(outcome, AgentInterruptPart):
        reply.show(outcome)
        checkpoint = _Checkpoint(work, reply.tally, outcome.model_dump())
        return Paused(outcome.id, msgspec.json.encode(checkpoint).decode())
    return Finished(
        Usage(
            input_tokens=reply.tally.largest_input_tokens,
            output_tokens=reply.tally.output_tokens,
            context_tokens=reply.turn.model.context_tokens,
            reply_cut=reply.tally.reply_cut or None,
            prompt_cut=reply.tally.prompt_cut or None,
        )
    )
