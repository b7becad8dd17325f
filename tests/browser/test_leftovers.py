"""What fails or is deleted leaves nothing behind to trip over."""

from playwright.sync_api import expect

from tests.browser.network import expect_texts
from threadkeep.testing.model import Disconnect, Refusal, Reply


def test_after_failed_regenerations_every_device_opens_the_last_good_reply(
    tab, profile, make_profile, model
):
    script = model.script("Good", Refusal(500), Reply(["Half", Disconnect()]))
    tab.button("Regenerate", tab.ask(script.marker)).click()
    expect(tab.messages.last).to_contain_text("HTTP 500")
    tab.button("Retry").click()
    expect(tab.messages.last).to_contain_text("broke off")

    other = make_profile(same_owner_as=profile).open(f"/c/{tab.conversation_id}")

    for device in (tab.reload(), other):
        expect_texts(device, script.marker, "Good")


def test_a_deleted_chat_takes_its_files_and_its_draft_out_of_the_browser(tab):
    tab.new_chat(device_only=True)
    note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"Attached words"}
    tab.page.locator("input[type=file]").set_input_files(note)
    tab.ask("With a file")
    tab.composer.fill("Unsent")
    tab.wait_until(lambda: tab.stored("attachments") and tab.stored("drafts"))

    tab.delete_chat("With a file")

    assert (tab.stored("attachments"), tab.stored("drafts")) == ([], [])
