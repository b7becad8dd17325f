"""Byte counts that decide speed and do not vary from run to run. Times are in `make bench`."""

from playwright.sync_api import expect

from tests.browser.network import wait_until_synced
from threadkeep.testing.model import Reply

LONG_ANSWER = "A sentence of an answer that is about as long as most. " * 30


def note_responses(profile):
    """Collects what a profile's pages and their workers receive."""
    responses = []
    profile.context.on("response", lambda response: responses.append(response))
    return responses


def bytes_of(responses):
    sizes = [response.request.sizes() for response in responses]
    return sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes)


def test_a_first_visit_can_chat_on_under_200_kb_of_javascript(profile):
    responses = note_responses(profile)

    profile.open().ask("Hello")

    assert 50_000 < bytes_of(r for r in responses if r.url.endswith(".js")) < 200_000


def test_a_reload_with_nothing_new_moves_under_4_kb(tab, profile, model):
    script = model.script(Reply([LONG_ANSWER]), repeat=True)
    for _ in range(4):
        tab.ask(script.marker)
    wait_until_synced(tab)
    address = tab.page.url
    # Leaving first keeps the old page's last requests out of the count.
    tab.page.goto("about:blank")
    responses = note_responses(profile)

    tab.goto(address)
    tab.wait_until(lambda: any(r.url.endswith("/api/chat/sync") for r in responses))
    tab.page.wait_for_load_state("networkidle")

    expect(tab.messages.last).to_contain_text("A sentence of an answer")
    assert 0 < bytes_of([r for r in responses if "/api/" in r.url]) < 4000
