"""ThreadState's methods. The contract says what each one promises."""

from threadkeep.common.database import Pool
from threadkeep.common.handlers import Context
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb
from threadkeep.threadstate import rows, rules
from threadkeep.threadstate.store import Store

DEFAULT_PAGE_SIZE = 100


class ThreadStateServicer:
    def __init__(self, pool: Pool) -> None:
        self._store = Store(pool)

    async def GetBranch(self, request: pb.GetBranchRequest, _: Context) -> pb.GetBranchResponse:
        branch, running_reply_id = await self._store.call(
            "get_branch",
            request.owner_id,
            request.conversation_id,
            request.leaf_id or None,
            *rows.limits(request.window),
        )
        response = pb.GetBranchResponse(
            running_reply_id=running_reply_id, parent_id=str(branch["parent_id"] or "")
        )
        rows.fill_branch(response.branch, branch)
        return response

    async def BeginTurn(self, request: pb.BeginTurnRequest, _: Context) -> pb.BeginTurnResponse:
        try:
            branch, earlier = await self._store.call(
                "begin_turn",
                *rows.lease_key(request.lease),
                request.lease_seconds,
                request.model_id.encode(),
                request.question_id,
                request.parent_id or None,
                request.text.encode(),
                request.attached_text.encode(),
                list(request.image_ids),
                *rows.limits(request.window),
                request.refuse_gap,
                request.refuse_withheld,
            )
        except rules.NeedsRebuild:
            return pb.BeginTurnResponse(needs_rebuild=True)
        response = pb.BeginTurnResponse(earlier=rows.claim(earlier))
        if branch:
            rows.fill_branch(response.branch, branch)
        return response

    async def CompleteTurn(
        self, request: pb.CompleteTurnRequest, _: Context
    ) -> pb.CompleteTurnResponse:
        (state,) = await self._store.call(
            "complete_turn",
            *rows.lease_key(request.lease),
            request.text.encode(),
            request.attached_text.encode(),
        )
        return pb.CompleteTurnResponse(state=rows.claim_state(state))

    async def EndTurn(self, request: pb.EndTurnRequest, _: Context) -> pb.EndTurnResponse:
        (state,) = await self._store.call(
            "end_turn",
            *rows.lease_key(request.lease),
            rows.ending_name(request.ending),
            request.interrupt_id.encode(),
            request.pause_seconds,
            request.error.encode(),
        )
        return pb.EndTurnResponse(state=rows.claim_state(state))

    async def ResumeTurn(self, request: pb.ResumeTurnRequest, _: Context) -> pb.ResumeTurnResponse:
        (resumed,) = await self._store.call(
            "resume_turn",
            *rows.lease_key(request.lease),
            request.lease_seconds,
            request.interrupt_id.encode(),
        )
        return pb.ResumeTurnResponse(resumed=resumed)

    async def StopTurn(self, request: pb.StopTurnRequest, _: Context) -> pb.StopTurnResponse:
        claim = await self._store.call(
            "stop_turn", request.owner_id, request.conversation_id, request.reply_id
        )
        return pb.StopTurnResponse(claim=rows.claim(claim))

    async def CheckClaim(self, request: pb.CheckClaimRequest, _: Context) -> pb.CheckClaimResponse:
        claim = await self._store.call(
            "check_claim", request.owner_id, request.conversation_id, request.reply_id or None
        )
        return pb.CheckClaimResponse(claim=rows.claim(claim))

    async def RenewLeases(
        self, request: pb.RenewLeasesRequest, _: Context
    ) -> pb.RenewLeasesResponse:
        leases = [rows.lease_key(lease) for lease in request.leases]
        holders = await self._store.renew_leases(leases, request.lease_seconds)
        return pb.RenewLeasesResponse(
            stopped_holder_ids=holders.get("stopped"),
            deleted_holder_ids=holders.get("deleted"),
            lost_holder_ids=holders.get("lost"),
        )

    async def AppendMessages(
        self, request: pb.AppendMessagesRequest, _: Context
    ) -> pb.AppendMessagesResponse:
        rules.check_chain(request)
        await self._store.call(
            "append_messages",
            request.owner_id,
            request.conversation_id,
            request.parent_id or None,
            [rows.new_message(entry) for entry in request.entries],
        )
        return pb.AppendMessagesResponse()

    async def ApplyChanges(
        self, request: pb.ApplyChangesRequest, _: Context
    ) -> pb.ApplyChangesResponse:
        changes = [rows.change(change) for change in request.changes]
        await self._store.call("apply_changes", request.owner_id, request.conversation_id, changes)
        return pb.ApplyChangesResponse()

    async def AddSummary(self, request: pb.AddSummaryRequest, _: Context) -> pb.AddSummaryResponse:
        (stored,) = await self._store.call(
            "add_summary",
            request.owner_id,
            request.conversation_id,
            request.revision,
            request.summary_id,
            request.text.encode(),
            list(request.message_ids),
            [pin.encode() for pin in dict.fromkeys(request.proposed_pins)],
        )
        return pb.AddSummaryResponse(stored=stored)

    async def MergeSummaries(
        self, request: pb.MergeSummariesRequest, _: Context
    ) -> pb.MergeSummariesResponse:
        (stored,) = await self._store.call(
            "merge_summaries",
            request.owner_id,
            request.conversation_id,
            request.summary_id,
            request.text.encode(),
            list(request.merged_ids),
        )
        return pb.MergeSummariesResponse(stored=stored)

    async def CreatePin(self, request: pb.CreatePinRequest, _: Context) -> pb.CreatePinResponse:
        await self._store.call(
            "create_pin",
            request.owner_id,
            request.conversation_id,
            request.pin_id,
            request.text.encode(),
            request.leaf_id or None,
            request.reply_id or None,
        )
        return pb.CreatePinResponse()

    async def UpdatePin(self, request: pb.UpdatePinRequest, _: Context) -> pb.UpdatePinResponse:
        await self._store.call(
            "update_pin",
            request.owner_id,
            request.conversation_id,
            request.pin_id,
            request.text.encode(),
        )
        return pb.UpdatePinResponse()

    async def DeletePin(self, request: pb.DeletePinRequest, _: Context) -> pb.DeletePinResponse:
        await self._store.call(
            "delete_pin", request.owner_id, request.conversation_id, request.pin_id
        )
        return pb.DeletePinResponse()

    async def DeleteThread(
        self, request: pb.DeleteThreadRequest, _: Context
    ) -> pb.DeleteThreadResponse:
        await self._store.call("delete_thread", request.owner_id, request.conversation_id)
        return pb.DeleteThreadResponse()

    async def ListUnfinishedDeletions(
        self, request: pb.ListUnfinishedDeletionsRequest, _: Context
    ) -> pb.ListUnfinishedDeletionsResponse:
        found = await self._store.unfinished_deletions(
            request.min_age_seconds, request.page_size or DEFAULT_PAGE_SIZE
        )
        response = pb.ListUnfinishedDeletionsResponse()
        for owner_id, conversation_id in found:
            response.deletions.add(owner_id=owner_id, conversation_id=conversation_id)
        return response

    async def FinishDeletion(
        self, request: pb.FinishDeletionRequest, _: Context
    ) -> pb.FinishDeletionResponse:
        await self._store.finish_deletion(request.owner_id, request.conversation_id)
        return pb.FinishDeletionResponse()

    async def MoveOwner(self, request: pb.MoveOwnerRequest, _: Context) -> pb.MoveOwnerResponse:
        await self._store.move_owner(request.from_owner_id, request.to_owner_id)
        return pb.MoveOwnerResponse()
