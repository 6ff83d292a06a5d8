"""A served project, and a signed-in page on it."""

import pytest

from tests.support.web import Served, chromium


@pytest.fixture
def served(repo):
    with Served(repo.root) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    # Not for the session: Playwright's event loop would get in the way of other tests' loops.
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, served):
    """The test fails if a script throws, or the content security policy blocks anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.goto(served.login_link())
    yield page
    context.close()
    assert not faults
