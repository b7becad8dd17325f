from concurrent.futures import ThreadPoolExecutor

from tests.integration.registry.conftest import Owner, new_secret
from tests.support.chat import new_id
from tests.support.threadstate import refused
from tests.support.waiting import eventually
from threadkeep.client import CallError
from threadkeep.protos.registry.v1 import registry_pb2 as pb
from threadkeep.registry.store.credentials import MAX_OF_A_KIND

LINK_CODE = pb.CREDENTIAL_KIND_LINK_CODE


def resolve(registry, secret):
    request = pb.ResolveCredentialRequest(secret_hash=secret.secret_hash)
    return registry.ResolveCredential(request).identity.owner.id


def sign_in(registry, subject, issuer="https://id.example", **fields):
    request = pb.SignInRequest(issuer=issuer, subject=subject, device=new_secret(), **fields)
    return registry.SignIn(request).identity.owner


def test_a_merge_carries_chats_tombstones_and_devices_past_the_targets_cursor(owner, other):
    owner.open()
    before = owner.list()
    live, deleted = other.open().id, other.open().id
    other.call("PurgeConversation", conversation_id=deleted)
    other.call("UpdateOwner", custom_instructions="Be brief.")

    joined = other.redeem(owner.issue(LINK_CODE))

    after = owner.list(since=before.cursor, cursor_tag=before.cursor_tag)
    assert ([row.id for row in after.changed], after.deleted_ids) == ([live], [deleted])
    assert after.merged_owner_ids == joined.moving_owner_ids == [other.id]
    assert resolve(owner.stub, other.device) == owner.id
    assert owner.call("GetOwner").owner.custom_instructions == "Be brief."
    with refused("CONFLICT"):
        other.open()


def test_a_pending_move_follows_a_second_merge_until_it_is_completed(registry, owner, other):
    third = Owner(registry)
    chat = third.open().id
    third.redeem(other.issue(LINK_CODE))
    other.redeem(owner.issue(LINK_CODE))

    def moving():
        return set(owner.call("GetConversation", conversation_id=chat).moving_owner_ids)

    pending = registry.ListPendingMoves(pb.ListPendingMovesRequest(page_size=1000)).moves
    assert (third.id, owner.id) in {(move.from_owner_id, move.to_owner_id) for move in pending}
    assert moving() == {third.id, other.id}
    registry.CompleteMove(pb.CompleteMoveRequest(from_owner_id=third.id))
    assert moving() == {other.id}


def test_of_many_who_use_one_link_code_at_once_only_one_gets_in(registry, owner):
    code = owner.issue(LINK_CODE)
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(rival.redeem, code) for rival in [Owner(registry) for _ in range(6)]]

    failures = [attempt.exception().reason for attempt in tries if attempt.exception()]
    assert failures == ["CREDENTIAL_NOT_FOUND"] * 5


async def test_codes_and_tokens_expire(registry, owner, other):
    code = owner.issue(LINK_CODE, lifetime_seconds=1)
    token = owner.issue(pb.CREDENTIAL_KIND_API_TOKEN, lifetime_seconds=1)

    def refusal():
        try:
            resolve(registry, token)
        except CallError as error:
            return error.reason

    assert await eventually(refusal) == "CREDENTIAL_EXPIRED"
    with refused("CREDENTIAL_NOT_FOUND"):
        other.redeem(code)


def test_a_secret_works_only_as_what_it_was_issued_for(registry, owner, other):
    with refused("CREDENTIAL_NOT_FOUND"):
        resolve(registry, owner.issue(LINK_CODE))
    with refused("CREDENTIAL_NOT_FOUND"):
        other.redeem(owner.issue(pb.CREDENTIAL_KIND_API_TOKEN))


def test_tokens_are_limited_and_devices_make_room(registry, owner):
    for _ in range(MAX_OF_A_KIND):
        owner.issue(pb.CREDENTIAL_KIND_API_TOKEN)
        newest = owner.issue(pb.CREDENTIAL_KIND_DEVICE)

    assert resolve(registry, newest) == owner.id
    with refused("CREDENTIAL_NOT_FOUND"):
        resolve(registry, owner.device)
    with refused("LIMIT_EXCEEDED"):
        owner.issue(pb.CREDENTIAL_KIND_API_TOKEN)


def test_an_account_is_its_issuer_and_subject_and_operators_find_it_by_email(registry):
    subject = new_id()
    email = f"{subject}@Example.com"
    account = sign_in(registry, subject, email=email)
    namesake = sign_in(registry, subject, issuer="https://other.example")

    assert sign_in(registry, subject, email=email).id == account.id != namesake.id
    assert registry.ListOwners(pb.ListOwnersRequest(email=email.upper())).owners == [account]


def test_signing_in_over_another_account_merges_nothing(registry):
    first = sign_in(registry, new_id())
    second = sign_in(registry, new_id(), current_owner_id=first.id)

    listed = registry.ListConversations(pb.ListConversationsRequest(owner_id=second.id))
    assert listed.merged_owner_ids == []
    assert registry.GetOwner(pb.GetOwnerRequest(owner_id=first.id)).owner == first
