"""The `byway` executable."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if "add" in arguments[:5] or "list" in arguments[:5]:
        _try_shortcut(arguments)
    # Start-up allocates much and frees nothing, and a command that ends need not be swept.
    gc.set_threshold(50_000)
    from byway.cli import app

    status = app.run(arguments)
    gc.freeze()
    sys.exit(status)


def _try_shortcut(arguments: list[str]) -> None:
    """Returns only if it did nothing."""
    gc.disable()  # records hold no cycles, and these commands soon end
    from byway.cli import shortcut

    if (status := shortcut.run(arguments)) is None:
        gc.enable()
    elif "atexit" in sys.modules:  # such as a server's connections, which are to be closed
        gc.freeze()
        sys.exit(status)
    else:
        # The store is closed and all output flushed. Taking the modules apart would only delay.
        os._exit(status)
