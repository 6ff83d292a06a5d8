"""Settings for `byway serve`."""

from byway.project.option import Option

PORT = Option("web.port", 7411, "The port to try first. If it is taken, any free one is used.")
TOKEN = Option(
    "web.token", "", "A fixed API token of 16 characters or more, instead of a new one each run."
)
ALLOWED_HOSTS: Option[list[str]] = Option(
    "web.allowed_hosts", [], "Host names to answer to, besides the loopback ones."
)
MAX_BODY = Option("web.max_body_bytes", 2_000_000, "The largest request body.")
