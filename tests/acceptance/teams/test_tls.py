"""The reverse proxy of docs/guide/server.md, with a certificate that Caddy makes for localhost."""

import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.postgres import free_port, is_listening
from tests.support.replicas import replica
from tests.support.waiting import wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed"),
]
PAGE = Path(__file__).parents[3] / "docs/guide/server.md"
NAME = "byway.localhost"
ON_LOOPBACK = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
}
"""


def test_the_documented_caddyfile_serves_the_page_the_api_and_mcp(cli, tmp_path, home):
    token, port = cli("token", "create", "ada", "--role", "user").stdout.strip(), free_port()
    item = cli.add()["suggestion_id"]
    recipe = re.search(r"byway\.example\.com \{.*?\}", PAGE.read_text("utf-8"), re.DOTALL)[0]
    with replica(cli.root, BYWAY_WEB_ALLOWED_HOSTS=NAME) as address:
        recipe = re.sub(r"127\.0\.0\.1:\d+", address.removeprefix("http://"), recipe)
        recipe = recipe.replace("byway.example.com", f"{NAME}:{port}")
        (tmp_path / "Caddyfile").write_text(ON_LOOPBACK + recipe, "utf-8")
        own = {"cwd": tmp_path, "env": os.environ | {"XDG_DATA_HOME": str(home)}}
        with subprocess.Popen(["caddy", "run"], **own) as caddy:
            try:
                wait_until(lambda: is_listening(port) and list(home.rglob(f"{NAME}.json")))
                use(port, home / "caddy/pki/authorities/local/root.crt", token, item)
            finally:
                caddy.kill()
    assert cli.show(item)["status"] == "rejected"


def use(port, authority, token, item):
    trust, host = ssl.create_default_context(cafile=authority), f"{NAME}:{port}"
    with httpx.Client(verify=trust, headers={"Host": host}, trust_env=False) as client:

        def post(path, headers, **body):
            address = f"https://127.0.0.1:{port}{path}"
            return client.post(address, headers=headers, extensions={"sni_hostname": NAME}, **body)

        signed_in = post("/login", {}, data={"token": token}).headers
        assert "Secure" in signed_in["set-cookie"]
        key = signed_in["location"].partition("#key=")[2]
        browser = {"Origin": f"https://{host}", "Byway-Key": key}
        assert post(f"/api/suggestions/{item}/reject", browser, json={}).status_code == 200
        agent = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        tools = post("/mcp", agent, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
        assert "add" in [tool["name"] for tool in tools.json()["result"]["tools"]]
