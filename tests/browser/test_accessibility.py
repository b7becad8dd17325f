"""axe finds no serious problem in any main state, on a light desktop or a dark phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.profile import PHONE
from tests.browser.test_markdown import DOCUMENT
from threadkeep.testing.model import Call, Gate, Refusal, Reply, Think

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"

FIND_SERIOUS_PROBLEMS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""


def main_states(tab, model):
    """Puts the page in each state in turn, and yields its name."""
    yield from chat_states(tab, model)
    yield from agent_states(tab, model)
    yield from dialog_states(tab)

    tab.page.context.route("**/api/**", lambda route: route.abort())
    tab.reload(connection="read-only")
    yield "read-only"
    tab.page.keyboard.press("Control+b")
    yield "sidebar toggled"


def chat_states(tab, model):
    page, press = tab.page, tab.page.keyboard.press
    yield "blank draft"

    script = model.script(
        Reply([Think("Prices first."), Call("calculator", {"expression": "5 * 2"})]),
        DOCUMENT,
        Reply(["On second thoughts", Gate()]),
        Refusal(401),
    )
    reply = tab.ask(f"What does it cost? {script.marker}")
    tab.button("Reasoning").click()
    expect(reply.locator(".katex")).to_be_visible()
    expect(reply.locator(".hljs-comment")).to_be_visible()
    yield "answer"

    tab.button("Regenerate").click()
    expect(tab.message("On second thoughts")).to_be_visible()
    yield "streaming"
    tab.button("Stop").click()
    tab.button("Retry").click()
    expect(tab.messages.last).to_have_attribute("data-state", "failed")
    tab.button("Chat options").click()
    yield "failed reply and menu"

    page.get_by_role("menuitem", name="Delete").click()
    yield "delete dialog"
    press("Escape")


def agent_states(tab, model):
    page = tab.page
    tab.new_chat()
    tab.composer.press_sequentially("/plan")
    expect(page.get_by_role("option", name="plan-to-tasks")).to_be_visible()
    yield "picker"
    tab.composer.press("Enter")

    tasks = "# Tasks\n\n- [ ] Compare the costs"
    script = model.script(
        '{"steps": ["List costs"]}', "Listed.", tasks, '{"problems": []}', "Ready."
    )
    tab.send(f"Plan it {script.marker}")
    expect(tab.button("Approve")).to_be_visible()
    yield "approval"

    tab.button("Approve").click()
    expect(tab.messages.last).to_have_attribute("data-state", "stored")
    tab.button("Task list Document").click()
    expect(page.get_by_text("Compare the costs")).to_be_visible()
    yield "agent steps and artifact"
    tab.button("Close").click()

    tab.button("Memory").click()
    expect(page.get_by_text("Recent messages")).to_be_visible()
    yield "memory"
    tab.button("Close").click()


def dialog_states(tab):
    page, press = tab.page, tab.page.keyboard.press
    press("Control+k")
    page.get_by_role("combobox").fill("cost")
    expect(page.locator("mark").first).to_be_visible()
    yield "search"
    press("Escape")

    press("Control+,")
    expect(page.get_by_label("Custom instructions")).to_be_enabled()
    for section in page.get_by_role("tab").all():
        section.click()
        expect(page.get_by_role("img", name="Loading")).to_have_count(0)
        yield f"settings: {section.inner_text()}"

    page.get_by_role("tab", name="Account").click()
    tab.button("Link a device").click()
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    yield "link dialog"


@pytest.mark.parametrize(
    "device", [{}, {**PHONE, "color_scheme": "dark"}], ids=["desktop", "phone"]
)
def test_no_main_state_has_a_serious_problem(make_profile, model, device):
    profile = make_profile(**device)
    profile.context.add_init_script(path=AXE)
    tab = profile.open()

    problems = {
        state: tab.page.evaluate(FIND_SERIOUS_PROBLEMS) for state in main_states(tab, model)
    }

    assert {state: found for state, found in problems.items() if found} == {}
