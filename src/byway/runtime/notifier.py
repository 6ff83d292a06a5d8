"""The process that sends a burst of news and exits: `python -m byway.runtime.notifier`."""

import time

_LONGEST_WAIT = 60  # a later retry is left to the next command


def main() -> None:
    time.sleep(1)  # before any import, which would compete with the filing that started this
    from byway.core.errors import BywayError
    from byway.inbox import event_log
    from byway.inbox.delivery import notifications
    from byway.runtime.desks import open_desk

    with open_desk() as desk:
        try:
            while (wait := notifications.send_waiting(desk)) and wait < _LONGEST_WAIT:
                time.sleep(wait)
        except (BywayError, OSError) as error:  # the news stays, for the next command to send
            event_log.error(desk.project, "notify_failed", reasons=[str(error)])


if __name__ == "__main__":
    main()
