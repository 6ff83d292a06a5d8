"""Settings for `byway serve`."""

from byway.project.option import Option

PORT = Option("web.port", 7411, "The port to try first.")
TOKEN = Option("web.token", "", "A fixed API token, instead of a new one for each run.")
ALLOWED_HOSTS: Option[list[str]] = Option(
    "web.allowed_hosts", [], "Host names to answer to, besides the loopback ones."
)
MAX_BODY = Option("web.max_body_bytes", 2_000_000, "The largest request body.")
