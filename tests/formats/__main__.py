"""Uses the product in Chromium, and saves what it stored under this version's name."""

import json
import shutil
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from tests.browser.network import cut_off, wait_until_synced
from tests.browser.profile import TIMEOUT_MS, Chromium, Profile
from tests.formats.indexeddb import dump_database
from tests.formats.releases import ROOT, Release
from tests.support.library import operator_env
from tests.support.up import Up, threadkeep
from threadkeep.testing.harness import Harness
from threadkeep.testing.model import Call, Reply, Think


def attach(tab, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    tab.page.locator("input[type=file]").set_input_files(file)


def rename(tab, title):
    path = f"/api/chat/conversations/{tab.conversation_id}"
    assert tab.page.request.patch(path, data={"title": title}).ok


def write_every_part(tab, model):
    script = model.script(
        Reply([Think("One step will do."), '{"steps": ["Add up the budget"]}']),
        Reply([Call("calculator", {"expression": "4000 + 800"})]),
        "The budget adds up.",
        "# Tasks\n\n- [ ] Photograph the best sellers\n",
        '{"problems": []}',
        "One task is ready.",
    )
    for typed, name in {
        "/plan": "plan-to-tasks",
        "/meeting": "meeting-notes",
        "@launch": "launch-plan.md",
        "/explain": "explain",
    }.items():
        tab.composer.press_sequentially(typed)
        tab.page.get_by_role("option", name=name).click()
    tab.dialog.get_by_label("topic").fill("the budget")
    tab.dialog.get_by_label("reader").fill("Mira")
    tab.confirm("Use prompt")
    tab.send(f"Plan the launch {script.marker}")
    tab.button("Approve").click()
    expect(tab.page.locator("[data-role=assistant][data-state=stored]")).to_have_count(1)
    rename(tab, "Every part")


def write_a_deleted_chat(tab):
    tab.new_chat()
    tab.ask("Soon deleted")
    tab.delete_chat("Soon deleted")


def write_a_device_chat(tab):
    tab.new_chat(device_only=True)
    attach(tab, "diary.txt", b"Kept in the browser")
    tab.ask("Only on this device")
    rename(tab, "Device only")


def write_branches(tab):
    tab.new_chat()
    attach(tab, "notes.txt", b"The train leaves at nine")
    tab.ask("A trip to Kyōto 京都 🚄")
    tab.ask("By train?")
    tab.reply_to(lambda: tab.edit_question(tab.messages.nth(2), "By bus?"))
    rename(tab, "Branches")
    api, chat = tab.page.request, tab.conversation_id
    assert api.post(f"/api/chat/{chat}/memory/pins", data={"text": "Travel light"}).ok
    assert api.patch(f"/api/chat/conversations/{chat}", data={"pinned": True}).ok
    assert api.put("/api/preferences", data={"customInstructions": "Be brief"}).ok


def save(release, profile, up):
    tab = profile.open()
    wait_until_synced(tab)
    expect(tab.rows).to_contain_text(["Branches", "Device only", "Every part"])
    tab.open_settings("Import and export")
    with tab.page.expect_download() as download:
        tab.button("Export as JSON").click()
    download.value.save_as(release.export)
    tab.page.keyboard.press("Escape")

    with cut_off(profile):
        tab.send("Queued while offline")
        tab.composer.fill("A draft")
        tab.wait_until(lambda: tab.stored("outbox") and tab.stored("drafts"))
        database = json.loads(dump_database(tab.page))
        # Back online, it would deliver the queued send before the backup.
        tab.page.close()
    cookies = {cookie["name"]: cookie["value"] for cookie in profile.context.cookies()}
    browser = json.dumps({"cookies": cookies, "database": database}, ensure_ascii=False)
    release.browser.write_text(f"{browser}\n", "utf-8")
    backing_up = threadkeep("backup", "--force", release.backup, "--data-dir", up.data_dir)
    assert backing_up.returncode == 0, backing_up.stderr


def main():
    release = Release(ROOT / version("threadkeep"))
    release.folder.mkdir(exist_ok=True)
    expect.set_options(timeout=TIMEOUT_MS)
    with Harness() as harness, TemporaryDirectory() as scratch, sync_playwright() as playwright:
        settings = harness.gateway_defaults() | operator_env(Path(scratch), {})
        chromium = Chromium(playwright, shutil.which("chromium"))
        with (
            Up(Path(scratch) / "data", settings).running() as up,
            closing(Profile(chromium, up.url, None, {})) as profile,
        ):
            tab = profile.open()
            write_every_part(tab, harness.model)
            write_a_deleted_chat(tab)
            write_a_device_chat(tab)
            write_branches(tab)
            wait_until_synced(tab)
            tab.page.close()
            save(release, profile, up)
    print(f"Wrote {release.folder}")


if __name__ == "__main__":
    main()
