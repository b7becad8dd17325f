"""Files reach the model, follow their chat to other devices, and go with it."""

import base64
import codecs
import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from tests.support.chat import ChatClient, new_id
from tests.support.exports import PNG
from tests.support.remains import schemas_holding, unique_word
from tests.support.sync import Replica, delete


def names(**members):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in members.items()})


def pdf(text):
    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = names(Font=names(F1=font))
    drawing = StreamObject()
    drawing.set_data(f"BT /F1 12 Tf 10 100 Td ({text}) Tj ET".encode())
    page.replace_contents(drawing)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def upload(data, name="file"):
    described = {"id": new_id(), "name": name, "mediaType": "text/html", "size": len(data)}
    return described | {"data": base64.b64encode(data).decode()}


def without_data(file):
    return {key: value for key, value in file.items() if key != "data"}


async def ask(chat, model, *files, **options):
    """The request that the model got."""
    marker = new_id()
    await chat.say(marker, message={"attachments": files}, **options)
    return model.requests(marker)[0]


async def download(chat, file):
    return await chat.http.get(f"/api/chat/{chat.id}/attachments/{file['id']}")


@pytest.mark.parametrize("storage", ["synced", "device"])
async def test_text_and_pdf_reach_the_model_and_stay_for_a_follow_up(client, model, storage):
    chat = client.chat(storage)
    files = [
        upload(codecs.BOM_UTF8 + b"def answer(): return 42\r\n", "main.py"),
        upload("会议记录".encode("utf-16"), "notes.txt"),
        upload(pdf("Invoice total 918"), "invoice.pdf"),
    ]

    for request in (await ask(chat, model, *files), await ask(chat, model)):
        for expected in ("main.py\n\ndef answer()", "会议记录", "Invoice total 918"):
            assert expected in request.prompt


async def test_an_image_reaches_the_model_again_in_a_follow_up(client, model):
    chat, image = client.chat(), upload(PNG)

    for request in (await ask(chat, model, image), await ask(chat, model)):
        assert f"data:image/png;base64,{image['data']}" in str(request.messages)


async def test_a_device_chat_leaves_the_server_only_the_text(stack, client, model):
    chat, word, image = client.chat("device"), unique_word(), upload(PNG)

    request = await ask(chat, model, upload(word.encode()), image)

    assert image["data"] in str(request.messages)
    assert await schemas_holding(stack, word) == {"threadstate"}
    assert (await download(chat, image)).status_code == 404
    stored = await client.http.put(f"/api/chat/{chat.id}/attachments/{new_id()}", content=b"x")
    assert stored.status_code == 409


async def test_only_the_owner_downloads_a_file_and_never_as_a_page(stack, client, model):
    chat, page, image = client.chat(), upload(b"<script>alert(1)</script>"), upload(PNG)
    await ask(chat, model, page, image)

    question, _ = (await Replica(client.http, chat.id).new_device()).messages.values()
    assert question["attachments"] == [without_data(page), without_data(image)]
    response = await download(chat, page)
    assert response.content == b"<script>alert(1)</script>"
    assert response.headers["content-type"] == "application/octet-stream"
    assert (await download(chat, image)).headers["content-type"] == "image/png"
    async with ChatClient(stack.url) as other:
        assert (await download(other.chat(conversation_id=chat.id), page)).status_code == 404


async def test_a_file_goes_with_the_last_message_that_names_it(client, model):
    chat, file = client.chat(), upload(b"shared by two questions")
    await ask(chat, model, file)
    edited = await ask(chat, model, without_data(file), parent_id=None)
    assert "shared by two questions" in edited.prompt
    replica = await Replica(client.http, chat.id).new_device()
    first, second = (m for m in replica.messages.values() if m["role"] == "user")

    await replica.sync(delete(first))
    assert (await download(chat, file)).status_code == 200
    await replica.sync(delete(second))
    assert (await download(chat, file)).status_code == 404


@pytest.mark.parametrize(
    ("data", "status", "reason"),
    [
        (b"\x7fELF\x02\x01\0\0\0\0", 400, "is not text"),
        (b"%PDF-1.7 and then nonsense", 400, "damaged"),
        (pdf(""), 400, "without text"),
        (b"x" * (21 << 20), 413, "MAX_ATTACHMENT_BYTES"),
    ],
    ids=["program", "broken PDF", "scanned PDF", "too large"],
)
async def test_a_file_that_cannot_be_used_refuses_the_send(client, data, status, reason):
    chat = client.chat()

    response = await chat.post("Look", message={"attachments": [upload(data)]})

    assert response.status_code == status
    assert reason in response.json()["message"]
    assert (await client.list())["conversations"] == []
