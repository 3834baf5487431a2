"""A line of progress on a terminal."""

import sys
import time

QUIET_SECONDS = 1.0
ERASE = "\r\x1b[K"


class Progress:
    """The core makes one during a long call, and calls it. That also lets Python raise KeyboardInterrupt."""

    def __init__(self) -> None:
        self.due = time.monotonic() + QUIET_SECONDS
        self.is_shown = False

    def __call__(self, what: str, done: int, total: int) -> None:
        if time.monotonic() < self.due or sys.stderr is None or not sys.stderr.isatty():
            return
        self.is_shown = True
        count = f"{done:,} of {total:,} " if total else f"{done:,} " if done else ""
        print(f"{ERASE}warpfit: {count}{what}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self.is_shown:
            print(ERASE, end="", file=sys.stderr, flush=True)
