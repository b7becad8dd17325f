"""One conversation in ThreadState, driven over gRPC."""

from contextlib import contextmanager

import pytest

from tests.support.chat import new_id
from threadkeep.client import CallError, ClientSettings
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb

WINDOW = pb.Window(max_messages=100)


def settings_for(stack):
    prefix = "THREADKEEP_"
    values = {name.removeprefix(prefix).lower(): value for name, value in stack.env.items()}
    return ClientSettings(**{k: v for k, v in values.items() if k in ClientSettings.model_fields})


@contextmanager
def refused(reason):
    with pytest.raises(CallError) as failure:
        yield
    assert failure.value.reason == reason


def texts(items):
    return [item.text for item in items]


class Turn:
    def __init__(self, thread, request):
        self.stub = thread.stub
        self.request = request
        self.lease = request.lease
        self.question_id = request.question_id
        self.id = request.lease.reply_id
        self.response = self.stub.BeginTurn(request)
        self.branch = self.response.branch

    def complete(self, text, **fields):
        request = pb.CompleteTurnRequest(lease=self.lease, text=text, **fields)
        return self.stub.CompleteTurn(request).state

    def end(self, ending, **fields):
        return self.stub.EndTurn(pb.EndTurnRequest(lease=self.lease, ending=ending, **fields)).state

    def pause(self, interrupt_id):
        return self.end(pb.ENDING_PAUSED, interrupt_id=interrupt_id, pause_seconds=600)

    def resume(self, interrupt_id):
        """Tries as a new holder, whose lease this turn takes on if it wins."""
        lease = pb.Lease()
        lease.CopyFrom(self.lease)
        lease.holder_id = new_id()
        request = pb.ResumeTurnRequest(lease=lease, lease_seconds=600, interrupt_id=interrupt_id)
        resumed = self.stub.ResumeTurn(request).resumed
        if resumed:
            self.lease = lease
        return resumed

    def renew(self):
        return self.stub.RenewLeases(pb.RenewLeasesRequest(leases=[self.lease], lease_seconds=600))


class Thread:
    def __init__(self, client, owner_id=None, conversation_id=None):
        self.stub = client.threadstate
        self.owner_id = owner_id or new_id()
        self.id = conversation_id or new_id()

    def call(self, method, **fields):
        request = getattr(pb, f"{method}Request")
        return getattr(self.stub, method)(
            request(owner_id=self.owner_id, conversation_id=self.id, **fields)
        )

    def begin(self, text, parent_id=None, *, reply_id=None, **fields):
        lease = pb.Lease(
            owner_id=self.owner_id,
            conversation_id=self.id,
            reply_id=reply_id or new_id(),
            holder_id=new_id(),
        )
        fields = {"question_id": new_id(), "lease_seconds": 600, "window": WINDOW} | fields
        return Turn(
            self, pb.BeginTurnRequest(lease=lease, text=text, parent_id=parent_id, **fields)
        )

    def turn(self, question, answer, parent_id=None):
        turn = self.begin(question, parent_id)
        assert turn.complete(answer) == pb.CLAIM_STATE_COMPLETED
        return turn

    def append(self, *contents, parent_id=None, ids=None):
        """Adds a chain in which questions and replies alternate. None is a withheld message."""
        ids = ids or [new_id() for _ in contents]
        entries = [
            pb.AppendMessagesRequest.Entry(
                message=pb.Message(
                    id=id_,
                    role=pb.ROLE_ASSISTANT if place % 2 else pb.ROLE_USER,
                    text=text,
                    withheld=text is None,
                )
            )
            for place, (id_, text) in enumerate(zip(ids, contents, strict=True))
        ]
        self.call("AppendMessages", parent_id=parent_id, entries=entries)
        return ids

    def fill(self, count, parent_id):
        """Adds enough messages to push older ones out, and returns the last one's id."""
        for _ in range(count // 100):
            parent_id = self.append(*["filler"] * 100, parent_id=parent_id)[-1]
        return parent_id

    def read(self, leaf_id=None, window=WINDOW):
        return self.call("GetBranch", leaf_id=leaf_id, window=window).branch

    def claim(self, reply_id=None):
        return self.call("CheckClaim", reply_id=reply_id).claim

    def edit(self, message_id, text, change_id=""):
        self.call(
            "ApplyChanges", changes=[pb.Change(id=change_id, message_id=message_id, text=text)]
        )

    def delete_message(self, message_id):
        self.edit(message_id, None)

    def summarise(self, text, message_ids, *, pins=(), revision=None):
        """Returns the summary's id, or None if it was refused."""
        summary_id = new_id()
        response = self.call(
            "AddSummary",
            revision=self.read().revision if revision is None else revision,
            summary_id=summary_id,
            text=text,
            message_ids=message_ids,
            proposed_pins=pins,
        )
        return summary_id if response.stored else None

    def merge(self, text, merged_ids):
        return self.call(
            "MergeSummaries", summary_id=new_id(), text=text, merged_ids=merged_ids
        ).stored

    def pin(self, text, **source):
        pin_id = new_id()
        self.call("CreatePin", pin_id=pin_id, text=text, **source)
        return pin_id
