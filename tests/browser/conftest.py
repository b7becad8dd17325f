"""Chromium profiles on the running product. An uncaught error in any page fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.profile import TIMEOUT_MS, Chromium, Profile

expect.set_options(timeout=TIMEOUT_MS)


# Not for the session: Playwright holds this thread's event loop, which async tests need back.
@pytest.fixture(scope="package")
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "The browser tests need `chromium` on PATH."
    with sync_playwright() as playwright:
        yield Chromium(playwright, executable)


@pytest.fixture
def make_profile(chromium, request, tmp_path_factory):
    """Makes a browser with its own cookies and storage. Other options go to Playwright."""
    profiles = []

    def make(url=None, *, persistent=False, same_owner_as=None, **options):
        url = url or (same_owner_as or request.getfixturevalue("stack")).url
        folder = tmp_path_factory.mktemp("profile") if persistent else None
        profile = Profile(chromium, url, folder, options)
        profiles.append(profile)
        if same_owner_as:
            profile.context.add_cookies(same_owner_as.context.cookies())
        return profile

    yield make
    for profile in profiles:
        profile.close()
    assert [error for profile in profiles for error in profile.errors] == []


@pytest.fixture
def profile(make_profile):
    return make_profile()


@pytest.fixture
def tab(profile):
    """A new owner's first visit, confirmed by the server."""
    return profile.open()
