import pytest

from tests.support.chat import new_id
from tests.support.threadstate import refused, texts
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb


@pytest.fixture
def ids(thread):
    return thread.append("q1", "a1", "q2", "a2", "q3", "a3")


def notes(thread, leaf_id):
    branch = thread.read(leaf_id)
    return texts(branch.summaries) + texts(branch.pins)


def test_a_summary_and_its_pins_apply_only_beneath_its_messages(thread, ids):
    early_fork = thread.turn("other", "answer", ids[1])
    thread.summarise("summary", ids[:4], pins=["pin"])
    late_fork = thread.turn("other", "answer", ids[3])

    assert notes(thread, ids[5]) == notes(thread, late_fork.id) == ["summary", "pin"]
    assert notes(thread, ids[2]) == notes(thread, early_fork.id) == []


@pytest.mark.parametrize("still_held", [True, False])
@pytest.mark.parametrize("new_text", ["edited", None])
def test_a_change_voids_only_the_notes_that_cover_its_message(thread, ids, new_text, still_held):
    thread.summarise("first", ids[:2], pins=["first pin"])
    thread.summarise("second", ids[2:4], pins=["second pin"])
    leaf_id = thread.fill(0 if still_held else 300, ids[5])

    thread.edit(ids[0], "q1")
    assert notes(thread, leaf_id) == ["first", "second", "first pin", "second pin"]
    thread.edit(ids[0], new_text)
    assert notes(thread, leaf_id) == ["second", "second pin"]


@pytest.mark.parametrize("new_text", ["edited", None])
def test_a_summary_of_text_that_changed_meanwhile_is_refused(thread, ids, new_text):
    revision = thread.read().revision
    thread.edit(ids[0], new_text)
    assert not thread.summarise("stale", ids[:2], pins=["stale"], revision=revision)
    assert notes(thread, ids[5]) == []


def test_a_summary_must_cover_a_held_chain(thread, ids):
    assert not thread.summarise("skips one", [ids[0], ids[2]])
    assert not thread.summarise("unknown", [new_id()])


def test_no_branch_gets_two_summaries_of_one_message(thread, ids):
    fork = thread.turn("other", "answer", ids[1])
    assert thread.summarise("long", ids[:4])
    assert not thread.summarise("rival", ids[2:])
    assert thread.summarise("short", ids[:2])
    assert (notes(thread, ids[5]), notes(thread, fork.id)) == (["long"], ["short"])


def test_merging_leaves_a_branch_that_forked_between_the_summaries_its_own(thread, ids):
    fork = thread.turn("other", "answer", ids[1])
    parts = [thread.summarise("first", ids[:2]), thread.summarise("second", ids[2:4])]

    assert thread.merge("both", parts)

    (merged,) = thread.read(ids[5]).summaries
    assert (merged.first_message_id, merged.last_message_id) == (ids[0], ids[3])
    assert (merged.text, merged.message_count) == ("both", 4)
    assert notes(thread, fork.id) == ["first"]
    thread.delete_message(ids[0])
    assert notes(thread, ids[5]) == notes(thread, fork.id) == []


def test_a_merge_of_a_summary_voided_meanwhile_is_refused(thread, ids):
    parts = [thread.summarise("first", ids[:2]), thread.summarise("second", ids[2:4])]
    thread.delete_message(ids[0])
    assert not thread.merge("both", parts)
    assert notes(thread, ids[5]) == ["second"]


def test_a_restored_message_gets_its_summary_back(thread, ids):
    thread.summarise("summary", ids[:2])
    thread.fill(300, ids[5])
    thread.append("q1", "a1", "q2", ids=ids[:3])
    assert notes(thread, ids[2]) == ["summary"]


def test_a_pin_made_by_a_reply_goes_with_that_reply(thread):
    first = thread.begin("question")
    thread.pin("pin", reply_id=first.id)
    first.complete("answer")
    second = thread.begin("question", question_id=first.question_id)
    second.complete("another answer")

    assert (notes(thread, first.id), notes(thread, second.id)) == (["pin"], [])
    with refused("CONFLICT"):
        thread.pin("too late", reply_id=first.id)
    follow_up = thread.turn("next", "answer", first.id)
    thread.delete_message(first.id)
    assert notes(thread, follow_up.id) == []


def test_a_pin_that_the_owner_edits_becomes_theirs(thread, ids):
    thread.summarise("summary", ids[2:4], pins=["proposed"])
    (pin,) = thread.read(ids[5]).pins

    thread.call("UpdatePin", pin_id=pin.id, text="mine")
    thread.delete_message(ids[2])

    assert list(thread.read(ids[0]).pins) == [pb.Pin(id=pin.id, text="mine", model_made=False)]
    thread.call("DeletePin", pin_id=pin.id)
    with refused("PIN_NOT_FOUND"):
        thread.call("UpdatePin", pin_id=pin.id, text="again")


def test_pins_are_limited_and_proposals_leave_room(thread, ids):
    thread.summarise("summary", ids[:2], pins=[f"proposal {n}" for n in range(20)])
    for number in range(5):
        thread.pin(f"mine {number}")

    assert len(thread.read().pins) == 20
    with refused("LIMIT_EXCEEDED"):
        thread.pin("one more")
    with refused("INVALID_ARGUMENT"):
        thread.pin("长" * 301)
