"""Adding a provider from the settings page."""

from playwright.sync_api import expect

from threadkeep.testing.model import ScriptedModel


def test_a_pasted_key_is_tested_added_and_removed(make_stack, make_profile, tmp_path):
    stack = make_stack(env={"THREADKEEP_PROVIDERS_FILE": str(tmp_path / "p.json")}, history=False)
    tab = make_profile(stack.url).open()
    tab.open_settings("Providers")
    with ScriptedModel(api_key="right") as paid:
        tab.dialog.get_by_label("Name").fill("Paid")
        tab.dialog.get_by_label("Base URL").fill(paid.base_url)
        tab.dialog.get_by_label("API key").fill("wrong")
        tab.button("Test connection").click()
        expect(tab.dialog).to_contain_text("refused the API key")

        tab.dialog.get_by_label("API key").fill("right")
        tab.button("Test connection").click()
        expect(tab.dialog).to_contain_text("Models found: 2")
        tab.button("Add").click()
        expect(tab.dialog.get_by_role("listitem").last).to_contain_text("Key saved")
        expect(tab.dialog.get_by_label("API key")).to_have_value("")

    tab.button("Remove Paid").click()
    tab.button("Remove").click()
    expect(tab.dialog.get_by_role("listitem")).to_have_count(1)


def test_the_page_is_not_offered_where_the_operator_sets_providers(tab):
    tab.open_settings("General")
    expect(tab.dialog.get_by_role("tab", name="Providers")).to_have_count(0)
