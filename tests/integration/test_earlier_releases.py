"""Each release's backup and export open whole. tests/formats holds the files."""

from tests.formats.releases import assert_keeps, chats_of, each_release, files_of
from tests.support.chat import ChatClient, new_id
from tests.support.exports import export, import_file


@each_release
async def test_an_export_imports_whole(release, client):
    old = release.read_export()

    report = await import_file(client, release.export.read_bytes(), restoreMemory=True)

    assert (report["imported"], report["skipped"]) == (len(old["conversations"]), [])
    today = await export(client)
    assert today["customInstructions"] == old["customInstructions"]
    assert_keeps(chats_of(today), chats_of(old))
    assert_keeps(files_of(today), files_of(old))


@each_release
async def test_a_backup_is_migrated_whole_and_its_chats_go_on(release, harness, model, tmp_path):
    old = release.read_export()
    chats = {chat["title"]: chat for chat in old["conversations"]}
    on_device = chats["Device only"]["id"]
    synced = {
        "conversations": [chat for chat in chats.values() if chat["id"] != on_device],
        "files": [file for file in old["files"] if file["conversationId"] != on_device],
    }

    async def next_prompt(client, title):
        chat, marker = client.chat(conversation_id=chats[title]["id"]), new_id()
        await chat.say(marker, parent_id=chats[title]["activeLeafId"])
        return model.requests(marker)[0].prompt

    with release.restored(harness, tmp_path / "data") as up:
        async with ChatClient(up.url, release.read_browser()["cookies"]) as client:
            today = await export(client)
            assert chats_of(today).keys() == chats_of(old).keys()
            assert_keeps(chats_of(today), chats_of(synced))
            assert_keeps(files_of(today), files_of(synced))
            assert len((await client.list(since=0))["deletedIds"]) == 1

            found = await client.http.get("/api/chat/search", params={"q": "kyoto 京都"})
            hits = {hit["conversationId"] for hit in found.json()["results"]}
            assert hits == {chats["Branches"]["id"]}

            prompt = await next_prompt(client, "Branches")
            for remembered in ("Be brief", "Travel light", "leaves at nine", "By bus?"):
                assert remembered in prompt
            assert "By train?" not in prompt
            assert "Only on this device" in await next_prompt(client, "Device only")
