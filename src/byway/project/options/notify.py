"""Where notifications go. It is not shared: it names addresses, often with a key in them."""

from byway.project.option import Option

URLS: Option[list[str]] = Option("notify.urls", [], "Apprise URLs that are told what needs you.")
