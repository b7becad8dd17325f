"""Today's page opens each release's IndexedDB database. tests/formats holds the files."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.network import cut_off, expect_texts, server_texts, wait_until_synced
from tests.formats.indexeddb import load_database
from tests.formats.releases import assert_keeps, chats_of, each_release, files_of

QUEUED = "Queued while offline"
BRANCH = ("Kyōto 京都 🚄", "You said:", "By bus?", "You said: By bus?", QUEUED)


@pytest.fixture
def up(release, harness, tmp_path):
    with release.restored(harness, tmp_path / "data") as up:
        yield up


@each_release
def test_a_store_opens_whole_offline_and_its_queued_send_is_delivered(release, up, make_profile):
    old, browser, profile = release.read_export(), release.read_browser(), make_profile(up.url)
    profile.context.add_cookies(
        [
            {"name": name, "value": value, "url": up.url}
            for name, value in browser["cookies"].items()
        ]
    )
    tab = profile.new_tab()
    load_database(tab.page, browser["database"])

    with cut_off(profile):
        tab.goto(connection="read-only")
        expect_texts(tab, *BRANCH)
        expect(tab.composer).to_have_value("A draft")
        tab.open_settings("Import and export")
        with tab.page.expect_download() as download:
            tab.button("Export as JSON").click()
        tab.page.keyboard.press("Escape")

    today, expected = json.loads(download.value.path().read_bytes()), chats_of(old)
    # The queued send has moved it.
    del expected[tab.conversation_id]["activeLeafId"]
    assert_keeps(chats_of(today), expected)
    assert_keeps(files_of(today), files_of(old))

    expect_texts(tab, *BRANCH, f"You said: {QUEUED}")
    wait_until_synced(tab)
    assert server_texts(profile, tab.conversation_id).count(QUEUED) == 1
    tab.open_chat("Every part")
    expect(tab.page.locator("[data-part=workflow-progress]")).to_contain_text("Finish")
    tab.open_chat("Device only")
    expect_texts(tab, "diary.txt", "You said:")
