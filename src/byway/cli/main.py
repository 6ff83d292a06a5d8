"""The `byway` executable."""

import gc
import sys


def main() -> None:
    # Start-up allocates much and frees nothing, and a command that ends need not be swept.
    gc.set_threshold(50_000)
    status = _run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    if "add" in arguments[:5] or "list" in arguments[:5]:
        from byway.cli import shortcut

        if (status := shortcut.run(arguments)) is not None:
            return status
    from byway.cli import app

    return app.run(arguments)
