"""GitHub's issues and pull requests on loopback, as the proxy of the real `gh`."""

import contextlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.repo import Repo

HOST = "github.localhost"  # The one host that gh speaks plain HTTP to.
URL = f"http://{HOST}/someone/shop"
_ABOUT = {
    "id": "shop",
    "name": "shop",
    "owner": {"login": "someone"},
    "nameWithOwner": "someone/shop",
    "url": URL,
    "isPrivate": False,
    "viewerPermission": "WRITE",
    "defaultBranchRef": {"name": "main"},
}


class GitHub(ThreadingHTTPServer):
    """Serves `issues`, or fails with `status`. `env` signs gh in and sends it nowhere else.

    `creation` is what becomes of a new one: it `works`, is `refused`, has its reply `lost`, or is
    the last thing that works before an `outage`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issues = []
        self.pulls = []
        self.creation = "works"
        self.status = 200
        self.has_issues = True
        proxy = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
            "NO_PROXY": "127.0.0.1",
            "GH_HOST": HOST,
            "GH_TOKEN": "made-up",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def host(self, repo):
        """Make this the repository's origin. Returns the bare repository that takes its pushes."""
        bare = repo.root.with_name("origin.git")
        repo.git("init", "-q", "--bare", "-b", "main", bare)
        repo.git("remote", "add", "origin", f"{URL}.git")
        repo.git("remote", "set-url", "--push", "origin", str(bare))
        repo.git("push", "-q", "origin", "main")
        return Repo(bare)

    def _create(self, kind, made, given):
        if self.creation == "refused":
            return None
        number = len(self.issues) + len(self.pulls) + 1
        url = f"{URL}/{kind}/{number}"
        made.append(given | {"number": number, "state": "OPEN", "url": url})
        self.status = 502 if self.creation == "outage" else 200
        return {"id": f"made-{number}", "url": url} if self.creation == "works" else None

    def answer(self, query, variables):
        repository = {"hasIssuesEnabled": self.has_issues}
        if "createPullRequest" in query:
            made = self._create("pull", self.pulls, variables["input"])
            return made and {"createPullRequest": {"pullRequest": made}}
        if "createIssue" in query:
            made = self._create("issues", self.issues, variables["input"])
            return made and {"createIssue": {"issue": made}}
        if "RepositoryInfo" in query:
            repository |= _ABOUT
        elif "pullRequests(" in query:
            head = variables.get("headBranch") or variables.get("headRefName")
            nodes = [pull for pull in self.pulls if pull["headRefName"] == head]
            repository["pullRequests"] = {"nodes": nodes, "totalCount": len(nodes)}
        elif "IssueSearch" in query:
            return {"repository": repository, "search": {"nodes": []}}  # the index lags behind
        elif "IssueList" in query:
            listed = [issue for issue in self.issues if issue["state"] in variables["states"]]
            start = int(variables.get("endCursor") or 0)
            end = start + variables["limit"]
            page = {"hasNextPage": end < len(listed), "endCursor": str(end)}
            repository["issues"] = {"nodes": listed[start:end], "pageInfo": page}
        elif "IssueByNumber" in query:
            (repository["issue"],) = (i for i in self.issues if i["number"] == variables["number"])
        else:
            return {}
        return {"repository": repository}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        data = None
        if self.server.status == 200:
            data = self.server.answer(request["query"], request.get("variables"))
        reply = {"message": "scripted failure"} if data is None else {"data": data}
        body = json.dumps(reply).encode()
        self.send_response(
            502 if data is None and self.server.status == 200 else self.server.status
        )
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hosting(repo, monkeypatch):
    """The real `gh` talks to a stand-in, whose `remote` takes the repository's pushes."""
    if not shutil.which("gh"):
        pytest.skip("gh is not installed")
    with GitHub() as server:
        server.remote = server.host(repo)
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
