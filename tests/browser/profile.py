"""Starting Chromium, and one person's profile in it."""

from functools import cached_property

from tests.browser.tab import Tab

TIMEOUT_MS = 30_000

# Resolves to loopback, but browsers do not treat it as a secure context.
INSECURE_HOST = "threadkeep.test"

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1",
]

DEFAULT_OPTIONS = {
    "locale": "en-US",
    "viewport": {"width": 1280, "height": 800},
    "reduced_motion": "reduce",
    "service_workers": "block",
}

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


class Chromium:
    def __init__(self, playwright, executable):
        self._launcher = playwright.chromium
        self._launch_options = {"executable_path": executable, "args": FLAGS}

    @cached_property
    def _shared_browser(self):
        return self._launcher.launch(**self._launch_options)

    def new_context(self, folder, options):
        """Only a profile on disk needs a process of its own, which takes longer to start."""
        options = DEFAULT_OPTIONS | options
        if folder is None:
            return self._shared_browser.new_context(**options)
        return self._launcher.launch_persistent_context(folder, **self._launch_options, **options)


class Profile:
    def __init__(self, chromium, url, folder, options):
        self.url = url
        self.errors = []
        self._chromium = chromium
        self._folder = folder
        self._options = {"base_url": url, **options}
        self._start()

    def new_tab(self):
        """A tab that has loaded nothing, for routes or scripts that must be there first."""
        return Tab(self.context.new_page())

    def open(self, path="/", *, connection="online"):
        return self.new_tab().goto(path, connection=connection)

    def restart(self):
        """Quits the browser and starts it again, with no tab open."""
        assert self._folder, "Only a persistent profile outlives its browser."
        self.close()
        self._start()

    def close(self):
        self.context.close()

    def _start(self):
        self.context = self._chromium.new_context(self._folder, self._options)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.context.on("weberror", lambda event: self._note_error(event.error))
        self.context.on("console", self._note_policy_violation)

    def _note_error(self, error):
        self.errors.append(error.stack or error.message)

    def _note_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)
