"""What accepting would do, on a server with or without the project's files."""

from byway.core import items
from byway.core.record import Suggestion
from byway.inbox.preview import Preview, preview
from byway.web.call import Call


def preview_for(call: Call, record: Suggestion) -> Preview:
    if call.site.has_checkout:
        return preview(call.desk, record)
    effect = items.effect(record["action"])
    command = record["action"]["command"] if effect == "command" else None
    return Preview(record, effect, command=command)
