"""The process of one background build. Its arguments: the id, the actor, a digest and the aim."""

import sys

from byway.building import do, work
from byway.inbox import event_log
from byway.runtime import upkeep
from byway.runtime.desks import open_desk

if __name__ == "__main__":
    identifier, actor, expect, aim = sys.argv[1:]
    with open_desk(".", actor) as desk:
        try:
            do.run(desk, work.find(desk, identifier), aim == "land", expect, None, waits=True)
            upkeep.run(desk)
        except Exception as error:  # nobody sees this process's output
            event_log.error(desk.project, "build_failed", item=identifier, reason=repr(error))
            raise
