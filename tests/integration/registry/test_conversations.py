import random
from concurrent.futures import ThreadPoolExecutor

from tests.support.chat import new_id
from tests.support.threadstate import refused
from threadkeep.protos.registry.v1 import registry_pb2 as pb
from threadkeep.registry.store.listing import MAX_CHANGES


def ids(conversations):
    return [conversation.id for conversation in conversations]


class Mirror:
    """A client that knows the list only through its changes."""

    def __init__(self, owner):
        self.owner = owner
        self.rows = {}
        self.position = {"since": 0}

    def pull(self):
        while True:
            page = self.owner.list(**self.position)
            self.rows |= {row.id: row for row in page.changed}
            for deleted in page.deleted_ids:
                self.rows.pop(deleted, None)
            self.position = {"since": page.cursor, "cursor_tag": page.cursor_tag}
            if not page.has_more_changes:
                return

    def matches_a_fresh_list(self):
        self.pull()
        return self.rows == {row.id: row for row in self.owner.list(page_size=1000).conversations}


def test_old_state_plus_changes_equals_a_fresh_list(owner):
    chance = random.Random(1)
    mirror = Mirror(owner)
    for step in range(60):
        key = {"conversation_id": chance.choice(list(mirror.rows) or [owner.open().id])}
        match chance.randrange(6):
            case 0:
                owner.open(key["conversation_id"])
            case 1:
                owner.call("UpdateConversation", title=f"Title {step}", **key)
            case 2:
                owner.call("UpdateConversation", pinned=True, storage=pb.STORAGE_DEVICE, **key)
            case 3:
                owner.call("PurgeConversation", **key)
            case _:
                owner.open()
        assert mirror.matches_a_fresh_list()


def test_a_reader_misses_none_of_many_simultaneous_writes(owner):
    mirror = Mirror(owner)
    with ThreadPoolExecutor(8) as pool:
        writes = [pool.submit(owner.open) for _ in range(MAX_CHANGES + 5)]
        while not all(write.done() for write in writes):
            mirror.pull()

    assert mirror.matches_a_fresh_list()
    assert len(mirror.rows) == MAX_CHANGES + 5
    assert owner.list(since=0).has_more_changes
    assert Mirror(owner).matches_a_fresh_list()


def test_pages_run_from_pinned_through_recent_to_old(owner):
    opened = [owner.open().id for _ in range(5)]
    owner.call("UpdateConversation", conversation_id=opened[0], pinned=True)
    owner.open(opened[2])

    pages = [owner.list(page_size=2)]
    while pages[-1].next_page_token:
        pages.append(owner.list(page_size=2, page_token=pages[-1].next_page_token))

    expected = [[0, 2], [4, 3], [1]]
    assert [[opened.index(i) for i in ids(page.conversations)] for page in pages] == expected
    with refused("INVALID_ARGUMENT"):
        owner.list(page_token="nonsense")


def test_another_owners_cursor_counts_as_zero(owner, other):
    mine = owner.open().id
    other.open()
    theirs = other.list()

    assert ids(owner.list(since=theirs.cursor, cursor_tag=theirs.cursor_tag).changed) == [mine]


def test_a_suggested_title_applies_once_and_never_over_a_rename(owner):
    def retitle(conversation, **title):
        changed = owner.call("UpdateConversation", conversation_id=conversation.id, **title)
        return changed.conversation.title

    first, second = owner.open(title="One"), owner.open(title="Two")

    assert retitle(first, pinned=True) == "One"
    assert retitle(first, suggested_title="By the model") == "By the model"
    assert retitle(first, suggested_title="Again") == "By the model"
    assert retitle(first, title="Mine") == "Mine"
    assert retitle(second, title="Mine") == "Mine"
    assert retitle(second, suggested_title="Late") == "Mine"


def test_titles_are_found_whatever_their_case_accents_or_script(owner):
    def search(query):
        found = owner.call("SearchConversations", query=query).title_matches
        return [row.title for row in found]

    for title in ("Crème\x00 BRÛLÉE\n", "東京の天気", "100% sure"):
        owner.open(title=title)

    assert search("brulee creme") == ["Crème BRÛLÉE"]
    assert search("天気") == ["東京の天気"]
    assert search("%") == ["100% sure"]
    assert search("\x00") == []


def test_delete_only_marks_and_the_purge_is_the_proof(owner):
    kept, doomed = owner.open().id, owner.open().id

    owner.call("DeleteConversation", conversation_id=doomed)
    marked = owner.list()
    assert (ids(marked.conversations), marked.deleted_ids) == ([kept], [])
    assert marked.selected_conversation_id == kept
    (waiting,) = owner.call("ListMarkedConversations").conversations
    assert waiting.conversation_id == doomed

    for method in ("PurgeConversation", "PurgeConversation", "DeleteConversation"):
        owner.call(method, conversation_id=doomed)
    assert owner.list().deleted_ids == [doomed]
    assert not owner.call("ListMarkedConversations").conversations


def test_a_deleted_id_is_never_used_again(owner, other):
    never_stored = new_id()
    owner.call("PurgeConversation", conversation_id=never_stored)

    with refused("CONVERSATION_DELETED"):
        owner.open(never_stored)
    with refused("CONVERSATION_DELETED"):
        owner.call("CreateConversation", conversation_id=never_stored, storage=pb.STORAGE_DEVICE)
    with refused("CONVERSATION_NOT_FOUND"):
        other.open(never_stored)
