"""The `byway` executable."""

import gc
import sys


def main() -> None:
    # Start-up allocates much and frees nothing, and a command that ends need not be swept.
    gc.disable()
    from byway.cli.app import run

    gc.set_threshold(50_000)
    gc.enable()
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
