"""Runs as a real browser shows them: live, from another tab, and after the server was killed."""

import contextlib
import re
import sys

import pytest

from tests.support.web import button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow
JOB = """import os, time
number = len(os.listdir("tries")) + 1
os.mkdir(f"tries/{number}")
print(f"first line of try {number}", flush=True)
while number != 2 and not os.path.exists(f"go{number}"):
    time.sleep(0.05)
print(f"second line of try {number}", flush=True)
exit(3) if number == 2 else time.sleep(60)
"""


@contextlib.contextmanager
def serving(cli, page):
    with cli.start("serve", "--no-browser", "--port", 0) as process:
        try:
            link = next(filter(None, (re.search(r"http://\S+", line) for line in process.stdout)))
            page.goto(link[0])
            expect(page.locator("#list")).to_be_visible()
            yield link[0].partition("/login")[0]
        finally:
            process.kill()


def run(page, label):
    button(page, label).click()
    button(page, "Run it").click()


def test_stopped_failed_and_killed_runs_keep_their_output_after_a_restart(browser, cli, repo):
    repo.write("job.py", JOB)
    (repo.root / "tries").mkdir()
    name = cli.add(action={"command": f'"{sys.executable}" job.py'})["suggestion_id"]
    with browser.new_context() as context:
        page, other = context.new_page(), context.new_page()
        with serving(cli, page) as url:
            run(page, "Run Command")
            expect(page.locator(".output pre")).to_have_text("first line of try 1")
            other.goto(f"{url}/items/{name}")
            expect(other.locator(".output pre")).to_have_text("first line of try 1")
            repo.write("go1", "")
            expect(other.locator(".output pre")).to_contain_text("second line of try 1")
            other.keyboard.press("c")
            expect(other.locator(".notice", has_text="interrupted by user")).to_be_visible()
            run(page, "Retry")
            expect(page.locator(".notice.red", has_text="status 3")).to_be_visible()
            run(page, "Retry")
            expect(page.locator(".output pre")).to_have_text("first line of try 3")
        expect(page.get_by_role("alert")).to_contain_text("connection to the server was lost")
        with serving(cli, page) as url:
            page.goto(f"{url}/items/{name}")
            expect(page.locator("#item-title")).to_be_visible()
            expect(page.locator(".notice", has_text="interrupted")).to_have_count(1)
            button(page, "Mark as done").click()
            expect(page.locator(".toast")).to_contain_text("Done")
            page.goto(f"{url}/?status=completed")
            both = "first line of try {0}\nsecond line of try {0}"
            expect(page.locator(".output pre, .earlier-run pre")).to_have_text(
                ["first line of try 3", both.format(2), both.format(1)]
            )
            expect(page.locator(".earlier-run h3").last).to_contain_text("Stopped by user")
            expect(page.locator(".notice.red:visible")).to_have_count(0)
    assert cli("analytics", "--json").json["executions"]["failed"] == 3
