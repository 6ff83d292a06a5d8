"""The process that sends a burst of news and exits: `python -m byway.runtime.notifier`."""

import time


def main() -> None:
    time.sleep(1)  # before any import, which would compete with the filing that started this
    from byway.core.errors import BywayError
    from byway.inbox import event_log
    from byway.inbox.delivery import notifications
    from byway.runtime.desks import open_desk

    with open_desk() as desk:
        try:
            notifications.send_waiting(desk)
        except (BywayError, OSError) as error:  # the news stays, for the next command to send
            event_log.error(desk.project, "notify_failed", reasons=[str(error)])


if __name__ == "__main__":
    main()
