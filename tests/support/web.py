"""A real web server in a thread, and a browser to drive it."""

import contextlib
import shutil
import threading

import httpx
import pytest

from byway.core.actors import PERSON
from byway.project.project import Project
from byway.runtime.pool import DeskPool
from byway.runtime.projects import Projects
from byway.web import server
from byway.web.app import create_app
from byway.web.local import LocalAccess, local_site


class Served:
    """`api` sends the token; `anonymous` sends nothing. `adapt` may replace parts of the site."""

    def __init__(self, root, actor=PERSON, adapt=lambda site: site, *, everything=False):
        self._project = root if isinstance(root, Project) else Project.find(root)
        self._adapt = adapt
        self._stack = contextlib.ExitStack()
        pool = self._stack.enter_context(contextlib.closing(DeskPool()))
        projects = Projects(self._project, pool) if everything else None
        self.access = LocalAccess(self._project, actor, projects)

    def __enter__(self):
        enter = self._stack.enter_context
        self.app = create_app(self._adapt(enter(local_site(self._project, self.access))))
        listener = enter(server.listen(server.LOOPBACK, 0))
        self.url = f"http://{server.LOOPBACK}:{listener.getsockname()[1]}"
        running = server.make_server(self.app)
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(setattr, running, "should_exit", True)
        self.anonymous = self.client()
        self.api = self.client(Authorization=f"Bearer {self.access.token}")
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def client(self, **headers):
        # Plain HTTP on loopback: loading certificates would only slow every test.
        client = httpx.Client(base_url=self.url, headers=headers, timeout=60, verify=False)
        return self._stack.enter_context(client)

    def login_link(self):
        return f"{self.url}/login?code={self.access.new_code()}"


@contextlib.contextmanager
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    executable = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        sync_api.expect.set_options(timeout=15_000)
        with contextlib.closing(playwright.chromium.launch(executable_path=executable)) as browser:
            yield browser


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def accessibility_findings(page):
    """What axe-core calls serious, and a page that is wider than its window."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    found = [
        (page.url, violation["id"], node["html"])
        for violation in axe.run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
        found.append((page.url, "scrolls sideways", ""))
    return found
