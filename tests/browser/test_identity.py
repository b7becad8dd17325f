"""Linking, revoking, recovery and sign-in, as people do them."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser.profile import PHONE
from tests.support.oidc import running_provider
from tests.support.remains import database

ACCESS_CODE = "open sesame"
PROVIDER_COOKIES = re.compile("^_session")
OBJECT_STORES = ("conversation-index", "conversation-snapshots", "messages", "outbox", "drafts")


def dialog(tab, name):
    return tab.page.get_by_role("dialog", name=name, exact=True)


def close(tab, name):
    tab.button("Close", dialog(tab, name)).first.click()
    expect(dialog(tab, name)).to_have_count(0)


def show_secret(tab, button, label):
    tab.open_settings("Account")
    tab.button(button).click()
    return tab.page.get_by_role("status", name=label, exact=True).inner_text()


def join(tab, code=None):
    form = dialog(tab, "Link this browser")
    if code:
        form.get_by_role("textbox").fill(code)
    tab.button("Link", form).click()
    expect(form).to_have_count(0)


def local_store(tab):
    return json.dumps([tab.stored(name) for name in OBJECT_STORES])


def test_linking_keeps_both_sides_chats_and_revoking_ends_it(tab, make_profile):
    tab.ask("From the desk")
    laptop = make_profile().open()
    laptop.new_chat(device_only=True)
    laptop.ask("From the laptop")

    code = show_secret(tab, "Link a device", "Link code")
    expect(dialog(tab, "Link a device").get_by_role("img", name="QR code")).to_be_visible()
    expect(dialog(tab, "Link a device")).to_contain_text("--host 0.0.0.0")
    laptop.page.goto("about:blank")
    laptop.goto(f"/#link={code}")
    join(laptop)

    expect(dialog(tab, "Link a device")).to_contain_text("The device is linked")
    expect(laptop.rows).to_have_count(2)
    assert "link=" not in laptop.page.url
    expect(laptop.message("You said: From the laptop")).to_be_visible()
    laptop.ask("Still mine")

    close(tab, "Link a device")
    tab.button("Revoke").click()
    tab.button("Revoke", tab.page.get_by_role("dialog", name=re.compile("^Revoke"))).click()
    expect(tab.button("Revoke")).to_have_count(0)
    close(tab, "Settings")
    expect(tab.rows).to_have_count(2)
    tab.new_chat()
    tab.ask("After the revocation")

    laptop.reload()
    assert laptop.page.request.get("/api/chat/conversations").json()["conversations"] == []
    assert "After the revocation" not in local_store(laptop)


def test_a_recovery_key_restores_access_after_cleared_cookies(tab, profile):
    tab.ask("Before the cookies went")
    key = show_secret(tab, "Create a key", "Recovery key")
    profile.context.clear_cookies()
    tab.reload()

    tab.open_settings("Account")
    tab.button("Enter a code").click()
    dialog(tab, "Link this browser").get_by_role("textbox").fill("WRONG")
    tab.button("Link").click()
    expect(dialog(tab, "Link this browser")).to_contain_text("wrong, used or expired")
    join(tab, key)
    close(tab, "Settings")

    expect(tab.rows).to_have_count(1)
    tab.open_chat("Before the cookies went")
    tab.ask("And after")
    expect(tab.messages).to_have_count(4)


def test_a_token_works_until_all_data_is_deleted(tab, make_profile):
    def status_with(token):
        headers = {"Authorization": f"Bearer {token}"}
        return make_profile().context.request.get("/api/preferences", headers=headers).status

    tab.ask("Forget me")
    tab.open_settings("Account")
    tab.button("New token").click()
    tab.page.get_by_role("textbox", name="Name").fill("Backup script")
    tab.button("Create").click()
    token = tab.page.get_by_role("status", name="API token").inner_text()
    close(tab, "API token")
    assert status_with(token) == 200

    tab.button("Delete all my data").click()
    with tab.page.expect_event("load"):
        tab.button("Delete everything").click()

    tab.wait_for_connection("online")
    expect(tab.rows).to_have_count(0)
    assert "Forget me" not in local_store(tab)
    assert status_with(token) == 401


def test_a_message_over_the_limit_is_refused_and_kept(tab):
    tab.send(f"Far too long {'word ' * 200_000}")

    expect(tab.message("Far too long")).to_contain_text("THREADKEEP_MAX_MESSAGE_CHARACTERS")
    assert "Far too long" in local_store(tab)


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with running_provider(tmp_path_factory.mktemp("oidc")) as provider:
        yield provider


@pytest.fixture(scope="module")
def team(make_module_stack, provider):
    """People sign in, and guests use the access code."""
    return make_module_stack(env={**provider.env, "THREADKEEP_ACCESS_CODE": ACCESS_CODE})


@pytest.fixture
def door(team, make_profile):
    return make_profile(team.url).open(connection="signed-out")


def sign_in(tab, person, *, connection="online"):
    tab.button("Sign in").click()
    tab.page.get_by_label("Subject").fill(person)
    tab.button("Authorize").click()
    tab.wait_for_connection(connection)


def test_a_guests_chats_move_to_the_account(team, provider, door, make_profile):
    person = provider.add_person()
    door.page.get_by_label("Access code").fill(ACCESS_CODE)
    door.button("Continue").click()
    door.wait_for_connection("online").ask("Asked as a guest")

    door.open_settings("Account")
    sign_in(door, person)

    expect(door.page.get_by_text(person)).to_be_visible()
    expect(door.messages).to_have_count(2)
    phone = make_profile(team.url, **PHONE).open(connection="signed-out")
    sign_in(phone, person)
    expect(phone.message("You said: Asked as a guest")).to_be_visible()


def test_signing_out_offers_the_only_copies_and_leaves_nothing(provider, door):
    sign_in(door, provider.add_person())
    door.new_chat(device_only=True)
    door.ask("A private matter")

    door.open_settings("Account")
    door.button("Sign out").click()
    with door.page.expect_download() as saved:
        door.button("Save a copy").click()
    assert "A private matter" in saved.value.path().read_text()
    door.page.context.route("**/api/**", lambda route: route.abort())
    door.button("Sign out", dialog(door, "Sign out")).click()
    expect(door.page.get_by_text("stays signed in")).to_be_visible()
    assert "A private matter" not in local_store(door)

    door.page.context.unroute_all()
    with door.page.expect_event("load"):
        door.button("Sign out").click()
    door.wait_for_connection("signed-out")
    assert "A private matter" not in local_store(door)
    sign_in(door, provider.add_person())
    expect(door.rows).to_have_count(0)


def expire_sign_ins(stack, person):
    """Time passes. The gateway notices once its few seconds of cache are over."""

    async def update():
        async with database(stack) as connection:
            await connection.execute(
                "UPDATE registry.credentials SET expires_at = now()"
                " WHERE owner_id = (SELECT id FROM registry.owners WHERE email = $1)",
                person,
            )

    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, update()).result()


def test_an_expired_sign_in_keeps_the_outbox_for_its_owner_alone(team, provider, door):
    person = provider.add_person()
    sign_in(door, person)
    door.ask("Before it expired")
    door.page.context.route("**/api/**", lambda route: route.abort())
    door.send("Still waiting")
    expect(door.message("Still waiting")).to_have_attribute("data-state", "waiting")

    expire_sign_ins(team, person)
    door.wait_until(lambda: door.page.request.get("/api/preferences").status == 401)
    door.page.context.unroute("**/api/**")
    door.reload(connection="signed-out")

    door.page.context.clear_cookies(name=PROVIDER_COOKIES)
    sign_in(door, provider.add_person())
    expect(door.rows).to_have_count(0)
    expect(door.messages).to_have_count(0)

    door.page.context.clear_cookies()
    door.reload(connection="signed-out")
    sign_in(door, person)
    door.open_chat("Before it expired")
    expect(door.message("You said: Still waiting")).to_have_count(1)


def test_someone_outside_the_allow_list_is_told_so(provider, door):
    sign_in(door, provider.add_person(email="ada@other.example"), connection="signed-out")

    expect(dialog(door, "Could not sign in")).to_contain_text("not allowed")
