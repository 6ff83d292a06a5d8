"""The note about expired items with which a listing begins."""

from byway.cli.messages import echo, warn
from byway.core.text import plural, printable, shorten
from byway.inbox.desk import Desk
from byway.inbox.review import expiry, listing

_MOST_NAMED = 10


def tell_of_expired(desk: Desk, *, seen: bool = True) -> None:
    """The note is repeated until a person has `seen` it, which output for a program is not."""
    if not (expired := expiry.untold(desk)):
        return
    warn(f"{plural(len(expired), 'item')} expired. To bring one back: byway reopen ID")
    for record in expired[:_MOST_NAMED]:
        title = printable(shorten(record["title"], 80))
        echo(f"  {record['suggestion_id']}  {title}", err=True)
    if more := len(expired[_MOST_NAMED:]):
        echo(f"  and {more:,} more: byway list --status expired", err=True)
    if seen:
        listing.mark_shown(desk, expired)
