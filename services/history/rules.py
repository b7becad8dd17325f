"""What each change does to the tree, and who wins a conflict. No I/O."""

from collections.abc import Iterable

from threadkeep.common.errors import Conflict, InvalidArgument, LimitExceeded
from threadkeep.history.content import Content, parse_content
from threadkeep.history.tree import Node, Tree
from threadkeep.protos.history.v1 import history_pb2 as pb


def record(tree: Tree, message: pb.Message, content: Content) -> Node:
    """Store a message of a send. Returns a tombstone if it cannot be stored."""
    parent_id = message.parent_id or None
    if node := tree.nodes.get(message.id):
        if node.live and node.content.role != content.role:
            raise InvalidArgument("message.id: belongs to a message with another role")
        # The user has now sent this very text through the gateway.
        if node.json and node.origin != pb.ORIGIN_GATEWAY and node.content.reads_like(content):
            tree.rewrite(node, node.json, node.content, pb.ORIGIN_GATEWAY)
        return node
    if not tree.knows(parent_id):
        raise Conflict("message.parentId: the server does not have this message; sync first")
    if content.is_reply and tree.is_deleted(parent_id):
        return tree.place(message.id, parent_id)
    node = tree.add(message, content, pb.ORIGIN_GATEWAY)
    if content.is_reply or tree.active_leaf_id in (None, node.parent_id):
        tree.move_leaf(node.id)
    return node


class Push:
    """Applies one client's changes. A change is checked in full before it touches the tree."""

    def __init__(self, tree: Tree, origin: int, applied_ids: Iterable[str]) -> None:
        self._tree = tree
        self._origin = origin
        self._applied_before = frozenset(applied_ids)
        #: Changes that a retry must not apply again. Deletes and gap-fillers can do no harm.
        self.applied_now: set[str] = set()

    def apply(self, change: pb.Change) -> pb.Conflict | None:
        conflict = None
        try:
            if change.delete:
                self._tree.delete(change.delete)
            elif change.switch_branch:
                self._switch_branch(change)
            else:
                conflict = self._upsert(change)
        except (InvalidArgument, LimitExceeded) as refusal:
            conflict = pb.Conflict(kind=pb.CONFLICT_KIND_REFUSED, reason=str(refusal))
        if conflict:
            conflict.change_id = change.id
        return conflict

    def _is_first_attempt(self, change: pb.Change) -> bool:
        if change.id in self._applied_before or change.id in self.applied_now:
            return False
        self.applied_now.add(change.id)
        return True

    def _switch_branch(self, change: pb.Change) -> None:
        if not self._tree.knows(change.switch_branch):
            raise InvalidArgument("messageId: unknown message")
        if self._is_first_attempt(change):
            self._tree.switch_branch(self._tree.nearest_live(change.switch_branch))

    def _upsert(self, change: pb.Change) -> pb.Conflict | None:
        tree, message = self._tree, change.upsert
        content = parse_content(message.content)
        parent_id = message.parent_id or None
        if parent_id == message.id:
            raise InvalidArgument("parentId: a message under itself would make a cycle")
        node = tree.nodes.get(message.id)
        # A gap-filler is a reply that was stored once, and must not be lost a second time.
        orphaned = content.is_reply and tree.is_deleted(parent_id) and not change.if_missing

        if node and not node.live:
            if not node.position and tree.knows(parent_id):
                tree.place(node.id, parent_id)
            kind = pb.CONFLICT_KIND_DROPPED if orphaned else pb.CONFLICT_KIND_DELETED
            return pb.Conflict(kind=kind)
        if node and change.if_missing:
            if node.content.text != content.text:
                return pb.Conflict(kind=pb.CONFLICT_KIND_EDIT_OVERWRITTEN)
        elif not tree.knows(parent_id):
            raise InvalidArgument("parentId: unknown parent")
        elif node:
            self._edit(node, change, content)
        elif orphaned:
            tree.place(message.id, parent_id)
            return pb.Conflict(kind=pb.CONFLICT_KIND_DROPPED)
        else:
            node = self._add(change, content)

        if node.parent_id != parent_id:
            return pb.Conflict(kind=pb.CONFLICT_KIND_REPARENTED, parent_id=node.parent_id or "")
        return None

    def _add(self, change: pb.Change, content: Content) -> Node:
        node = self._tree.add(change.upsert, content, self._origin)
        if self._tree.active_leaf_id in (None, node.parent_id):
            self._tree.move_leaf(node.id)
        if not change.if_missing:
            self._is_first_attempt(change)
        return node

    def _edit(self, node: Node, change: pb.Change, content: Content) -> None:
        tree, stored = self._tree, node.content
        # Whatever lies beneath a message was stored after it, so this needs no walk.
        parent = tree.nodes.get(change.upsert.parent_id)
        if parent and parent.live and parent.position > node.position:
            raise InvalidArgument("parentId: moving under a later message could make a cycle")
        if content.role != stored.role:
            raise InvalidArgument("role: an edit cannot change it")
        if not self._is_first_attempt(change) or change.upsert.content == node.json:
            return
        if content.reads_like(stored):
            tree.rewrite(node, change.upsert.content, content, node.origin)
            return
        # An edit earlier in this same push was the same client's, and so was seen.
        if node.edit_id and change.base_cursor < node.edit_cursor <= tree.loaded_cursor:
            tree.note_lost_edit(node, node.edit_id)
        tree.rewrite(node, change.upsert.content, content, self._origin)
        node.edit_id, node.edit_cursor = change.id, node.cursor
