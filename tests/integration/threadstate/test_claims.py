from concurrent.futures import ThreadPoolExecutor

import asyncpg
import pytest

from tests.support.chat import new_id
from tests.support.threadstate import Thread, refused, texts
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb


@pytest.fixture
def expire(service):
    async def expire(turn):
        connection = await asyncpg.connect(service.database_url())
        await connection.execute(
            "UPDATE threadstate.claims SET expires_at = now() WHERE reply_id = $1", turn.id
        )
        await connection.close()

    return expire


def test_a_repeated_reply_id_reports_the_earlier_outcome(thread):
    root = thread.turn("before", "answer")
    turn = thread.begin("question", root.id, model_id="small")
    assert thread.begin("other", reply_id=turn.id).response.earlier.state == pb.CLAIM_STATE_RUNNING

    turn.complete("the answer")
    earlier = thread.begin("other", reply_id=turn.id).response.earlier

    assert earlier.state == pb.CLAIM_STATE_COMPLETED
    assert (earlier.reply_text, earlier.model_id) == ("the answer", "small")
    assert (earlier.question_id, earlier.question_parent_id) == (turn.question_id, root.id)
    assert texts(thread.read().messages) == ["before", "answer", "question", "the answer"]


def test_one_of_many_simultaneous_sends_gets_the_claim(thread):
    reply_id, question_id = new_id(), new_id()
    with ThreadPoolExecutor(8) as pool:
        turns = pool.map(
            lambda _: thread.begin("hi", reply_id=reply_id, question_id=question_id), range(8)
        )
    assert sum(turn.response.HasField("branch") for turn in turns) == 1


def test_the_holder_may_repeat_a_call_whose_answer_was_lost(thread):
    turn = thread.begin("question")
    assert thread.stub.BeginTurn(turn.request) == turn.response
    assert turn.complete("answer") == turn.complete("answer") == pb.CLAIM_STATE_COMPLETED
    assert texts(thread.read().messages) == ["question", "answer"]


def test_a_claim_outlives_its_text(thread):
    turn = thread.turn("question", "answer")
    thread.fill(300, turn.id)
    earlier = thread.begin("question", reply_id=turn.id).response.earlier
    assert earlier.state == pb.CLAIM_STATE_COMPLETED
    assert not earlier.HasField("reply_text")


def test_a_released_reply_id_can_be_claimed_again(thread):
    turn = thread.begin("question")
    turn.end(pb.ENDING_RELEASED)
    again = thread.begin("question", reply_id=turn.id, question_id=turn.question_id)
    assert texts(again.branch.messages) == ["question"]


def test_failing_takes_back_a_completed_reply(thread):
    turn = thread.turn("question", "answer")
    assert turn.end(pb.ENDING_FAILED, error="History is away.") == pb.CLAIM_STATE_FAILED
    assert thread.claim(turn.id).error == "History is away."
    assert texts(thread.read().messages) == ["question"]


async def test_a_lease_that_is_seen_to_have_run_out_has_failed_for_good(thread, expire):
    turn = thread.begin("question")
    assert thread.claim().reply_id == turn.id
    await expire(turn)

    assert thread.claim().reply_id == ""
    assert thread.claim(turn.id).state == pb.CLAIM_STATE_FAILED
    assert turn.renew().lost_holder_ids == [turn.lease.holder_id]
    assert turn.complete("late") == pb.CLAIM_STATE_FAILED
    assert texts(thread.read().messages) == ["question"]


async def test_a_slow_holder_goes_on_if_nobody_was_told_otherwise(thread, expire):
    turn = thread.begin("question")
    await expire(turn)
    assert turn.renew() == pb.RenewLeasesResponse()
    assert thread.claim(turn.id).state == pb.CLAIM_STATE_RUNNING


def test_a_stopped_reply_is_stored_only_when_it_is_kept(thread):
    turn = thread.begin("question")
    thread.call("StopTurn", reply_id=turn.id)

    assert turn.renew().stopped_holder_ids == [turn.lease.holder_id]
    assert turn.complete("all of it") == pb.CLAIM_STATE_STOPPED
    assert texts(thread.read().messages) == ["question"]

    thread.edit(turn.id, "half")
    assert texts(thread.read().messages) == ["question", "half"]


def test_a_keep_may_arrive_before_the_holder_has_stopped(thread):
    turn = thread.begin("question")
    thread.call("StopTurn", reply_id=turn.id)
    thread.edit(turn.id, "half")
    turn.end(pb.ENDING_FAILED)
    assert texts(thread.read().messages) == ["question", "half"]


def test_text_for_a_reply_that_was_not_stopped_is_ignored(thread):
    turn = thread.begin("question")
    thread.edit(turn.id, "while running")
    turn.end(pb.ENDING_FAILED)
    thread.edit(turn.id, "after failing")
    assert texts(thread.read().messages) == ["question"]


def test_a_send_under_an_unstored_reply_keeps_what_came_before(thread):
    failed = thread.begin("first")
    failed.end(pb.ENDING_FAILED)
    branch = thread.begin("second", failed.id).branch
    assert texts(branch.messages) == ["first", "second"]
    assert not branch.has_gap


def test_each_pause_is_resumed_at_most_once(thread):
    turn = thread.begin("question")
    assert turn.pause("first") == pb.CLAIM_STATE_PAUSED
    assert thread.claim().interrupt_id == "first"

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(turn.resume, ["first"] * 8)) == 1
    turn.pause("second")

    assert not turn.resume("first")
    assert turn.resume("second")
    assert turn.complete("answer") == pb.CLAIM_STATE_COMPLETED


def test_an_earlier_holder_cannot_touch_a_resumed_reply(thread):
    turn = thread.begin("question")
    turn.pause("approval")
    turn.resume("approval")
    turn.lease = turn.request.lease
    assert turn.end(pb.ENDING_FAILED) == pb.CLAIM_STATE_RUNNING


def test_a_paused_reply_stops_at_once(thread):
    turn = thread.begin("question")
    turn.pause("approval")
    assert thread.call("StopTurn", reply_id=turn.id).claim.state == pb.CLAIM_STATE_STOPPED
    assert not turn.resume("approval")


def test_a_reply_whose_question_was_deleted_is_dropped(thread):
    turn = thread.begin("question")
    thread.delete_message(turn.question_id)

    assert turn.renew().lost_holder_ids == [turn.lease.holder_id]
    assert turn.complete("answer") == pb.CLAIM_STATE_FAILED
    assert not thread.read().messages
    with refused("INVALID_ARGUMENT"):
        thread.begin("question", question_id=turn.question_id)


def test_ids_of_other_messages_are_refused_and_burn_nothing(thread):
    turn = thread.turn("question", "answer")
    reply_id, own_parent = new_id(), new_id()
    with refused("INVALID_ARGUMENT"):
        thread.begin("next", turn.id, reply_id=turn.question_id)
    with refused("INVALID_ARGUMENT"):
        thread.begin("next", question_id=turn.id, reply_id=reply_id)
    with refused("INVALID_ARGUMENT"):
        thread.begin("next", own_parent, question_id=own_parent, reply_id=reply_id)
    assert thread.begin("next", turn.id, reply_id=reply_id).response.HasField("branch")


def test_another_owner_can_neither_renew_nor_read_a_claim(client, thread):
    turn = thread.begin("question")
    stranger = Thread(client, conversation_id=thread.id)
    turn.lease.owner_id = stranger.owner_id

    assert turn.renew().lost_holder_ids == [turn.lease.holder_id]
    with refused("CONVERSATION_NOT_FOUND"):
        stranger.claim(turn.id)
