"""Two servers and many clients, with and without the primary failing under them."""

import contextlib
import itertools
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from byway.core.errors import Refused
from byway.inbox.filing import submit
from byway.inbox.running import execute
from byway.runtime.desks import open_desk
from tests.support.postgres import Postgres, url_for
from tests.support.replicas import replica
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow
CLIENTS = 32


@contextlib.contextmanager
def two_servers(cli):
    cli("token", "create", "first")
    unlimited = {"BYWAY_TEAMS_REQUESTS_PER_MINUTE": "0"}
    with replica(cli.root, **unlimited) as one, replica(cli.root, **unlimited) as other:
        yield [one, other]


def stored(cli):
    """Each item's record with its trail, once the feed is known to have no gaps."""
    assert cli("list", "--json").exit_code == 0  # replays the spool
    with open_desk(cli.root) as desk:
        feed = desk.store.changes(0, 10**6)
        assert [change.seq for change in feed] == list(range(1, len(feed) + 1))
        records = {r["suggestion_id"]: {**r, "trail": []} for r in desk.store.everything()}
        bands = Counter((record["status"], record["priority"]) for record in records.values())
        assert desk.store.tallies() == bands
    for change in feed:
        records[change.suggestion_id]["trail"].append(change.entry)
    return records


def test_every_acknowledged_write_is_there_once(cli, team_url, connect):
    with two_servers(cli) as servers:
        contested = [cli.add(f"Contested idea {n}")["suggestion_id"] for n in range(4)]
        orders = itertools.cycle([servers, servers[::-1]])
        clients = [connect(cli, next(orders), f"c{n}", "--role", "user") for n in range(CLIENTS)]
        together = threading.Barrier(CLIENTS)

        def work(number):
            client, decided, won = clients[number], {}, []
            together.wait()
            same = client.add("Everyone has this idea")
            for turn, item in enumerate(contested):
                reply = client.decide(item, "accept")
                assert reply.status_code in (200, 409)
                won += [item] * (reply.status_code == 200)
                own = client.add(f"Idea {turn} of client {number}")["suggestion_id"]
                decided[own] = client.decide(own, ("accept", "reject", "defer")[turn % 3]).json()[
                    "status"
                ]
            return same, decided, won

        follower, seen = connect(cli, servers, "follower"), []
        with ThreadPoolExecutor(CLIENTS) as pool:
            futures = [pool.submit(work, number) for number in range(CLIENTS)]
            finished = False
            while True:
                feed = follower.get("/api/changes", params={"after": len(seen)}).json()
                seen += [change["seq"] for change in feed["changes"]]
                if finished and not feed["changes"]:
                    break
                finished = all(future.done() for future in futures)
                threading.Event().wait(0.1)
        results = [future.result() for future in futures]

    records = stored(cli)
    assert len(records) == len(contested) + 1 + CLIENTS * len(contested)
    assert seen == list(range(1, sum(len(record["trail"]) for record in records.values()) + 1))
    assert Counter(same["outcome"] for same, _, _ in results) == {
        "created": 1,
        "repeat": CLIENTS - 1,
    }
    assert records[results[0][0]["suggestion_id"]]["metadata"]["sightings"] == CLIENTS
    assert sorted(item for _, _, won in results for item in won) == sorted(contested)
    for number, (_, decided, won) in enumerate(results):
        for item, status in {**decided, **dict.fromkeys(won, "accepted")}.items():
            _created, decision = records[item]["trail"]
            assert (records[item]["status"], decision["details"]["token"]) == (status, f"c{number}")


@pytest.mark.parametrize("exit_code", [0, 3])
def test_each_action_is_claimed_once_across_checkouts(cli, team_url, clone, tmp_path, exit_code):
    log, script = tmp_path / "ran.txt", tmp_path / "run.py"
    script.write_text(
        f"import sys\nopen({str(log)!r}, 'a').write(sys.argv[1] + '\\n')\nsys.exit({exit_code})"
    )
    ids = []
    for number in range(4):
        action = {"type": "run-command", "command": f'"{sys.executable}" "{script}" {number}'}
        ids.append(cli.add(f"Run step {number}", action=action)["suggestion_id"])
        cli("accept", ids[-1], "--no-run")
    roots = [clone(f"clone{number}").root for number in range(CLIENTS)]
    together, carry_out = threading.Barrier(CLIENTS), execute.carry_out

    def at_once(*arguments):
        together.wait(60)  # every checkout has seen the item as accepted
        return carry_out(*arguments)

    def work(root):
        with open_desk(root) as desk:
            for item in ids:
                with contextlib.suppress(Refused):
                    execute.execute(desk, item, execute.Approval(confirmed=True))

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(CLIENTS) as pool:
        patch.setattr(execute, "carry_out", at_once)
        list(pool.map(work, roots))
    assert sorted(log.read_text().split()) == ["0", "1", "2", "3"]
    for record in stored(cli).values():
        moves = [entry["details"].get("to") for entry in record["trail"]]
        assert moves == [None, "accepted", "in-progress", "failed" if exit_code else "completed"]


def test_an_update_on_one_server_appears_on_a_page_from_the_other(cli, team_url, connect):
    from tests.support.web import chromium

    with chromium() as browser, two_servers(cli) as (one, other):
        from playwright.sync_api import expect

        ada = connect(cli, [one], "ada", "--role", "user")
        page = browser.new_page()
        page.goto(f"{other}/login")
        page.locator("[name=token]").fill(ada.token)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{other}/")
        item = ada.add("Filed on the first server")["suggestion_id"]
        expect(page.get_by_text("Filed on the first server", exact=True).first).to_be_visible()
        ada.decide(item, "modify", changes={"title": "Renamed on the first server"})
        expect(page.get_by_text("Renamed on the first server").first).to_be_visible()


class Load:
    """Writers that keep going, and remember what was acknowledged to them."""

    def __init__(self):
        self.stop = threading.Event()
        self.filed, self.rejected, self.progress, self.spooled = {}, set(), Counter(), 0

    def through_servers(self, name, client):
        while not self.stop.is_set():
            title = f"Idea {self.progress[name]} from {name}"
            self.filed[title] = item = client.add(title)["suggestion_id"]
            # 409 answers the retry of a rejection that had committed after all.
            assert client.decide(item, "reject").status_code in (200, 409)
            self.rejected.add(item)
            self.progress[name] += 1

    def directly(self, name, root):
        with open_desk(root, name) as desk:
            for number in itertools.count():
                title = f"Idea {number} from {name}"
                [reply] = submit.file(desk, [{"title": title, "description": f"{title}, in full"}])
                self.filed[title] = reply["suggestion_id"]
                self.progress[name] += reply["outcome"] == "created"
                self.spooled += reply["outcome"] == "spooled"
                if self.stop.wait(0.1):
                    return


def test_a_failover_loses_and_doubles_nothing(cli, usual_hurry, connect, monkeypatch):
    with Postgres() as primary, primary.synchronous_replica() as standby:
        monkeypatch.setenv("BYWAY_STORE", url_for([primary.port, standby.port], "postgres"))
        with two_servers(cli) as servers, ThreadPoolExecutor(CLIENTS) as pool:
            load, names = Load(), [f"writer{number}" for number in range(CLIENTS)]
            clients = {name: connect(cli, servers, name, "--role", "user") for name in names[4:]}
            futures = [pool.submit(load.through_servers, *each) for each in clients.items()]
            futures += [pool.submit(load.directly, name, cli.root) for name in names[:4]]

            def everyone_passes(marks):
                for future in futures:
                    assert not future.done(), future.exception()
                return all(load.progress[name] > marks[name] for name in clients)

            try:
                wait_until(lambda: everyone_passes(Counter(dict.fromkeys(names, 1))), 120)
                primary.crash()
                wait_until(lambda: all(client.retries for client in clients.values()))
                standby.promote()
                marks = load.progress.copy()
                wait_until(lambda: everyone_passes(marks), 120)
            finally:
                load.stop.set()
            for future in futures:
                future.result()

        assert load.spooled
        # For ten seconds after a silence, filings go straight to the spool unless it is replayed.
        cli("list")
        assert cli.add("Filed after the failover")["outcome"] == "created"
        records = stored(cli)
    titles = Counter(record["title"] for record in records.values())
    assert titles == Counter([*load.filed, "Filed after the failover"])
    for title, item in load.filed.items():
        moves = [
            entry["details"]["to"] for entry in records[item]["trail"] if "to" in entry["details"]
        ]
        assert (records[item]["title"], moves) == (title, ["rejected"] * (item in load.rejected))
        if item not in load.rejected:
            assert len(records[item]["trail"]) == 1
