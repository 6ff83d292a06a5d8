"""Shared servers as real processes, and clients that move on to another when one fails."""

import contextlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time

import httpx


@contextlib.contextmanager
def replica(folder, **settings):
    """Yields the address of `byway serve --shared`. It must log nothing while it runs."""
    command = [sys.executable, "-m", "byway", "serve", "--shared", "--port", "0"]
    with tempfile.TemporaryFile("w+") as log:
        options = {"stdout": subprocess.PIPE, "stderr": log, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=folder, env=os.environ | settings, **options) as process:
            try:
                lines = (re.search(r"http://\S+", line) for line in process.stdout)
                address = next(filter(None, lines), None)
                yield address[0] if address else None
            finally:
                process.terminate()
                process.wait(30)
                log.seek(0)
                assert log.read() == ""


class Client:
    """Takes the servers in turn, and repeats a request for as long as the store is unavailable."""

    def __init__(self, addresses, token):
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False
        )
        self._addresses = itertools.cycle(addresses)
        self.retries = 0

    def request(self, method, path, body=None, **options):
        deadline = time.monotonic() + 60
        while True:
            reply = self._http.request(method, next(self._addresses) + path, json=body, **options)
            if reply.status_code != 503 or time.monotonic() > deadline:
                return reply
            self.retries += 1
            time.sleep(0.1)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body or {}, **options)

    def add(self, title, **fields):
        reply = self.post(
            "/api/suggestions", {"title": title, "description": f"{title}, in full", **fields}
        )
        assert reply.status_code == 200, reply.text
        return reply.json()

    def decide(self, identifier, verb, **body):
        return self.post(f"/api/suggestions/{identifier}/{verb}", body)

    def close(self):
        self._http.close()
