"""A line of progress on a terminal."""

import sys
import time

QUIET_SECONDS = 1.0
SECONDS_BETWEEN = 0.1


class Progress:
    """The core calls it during a long run. That also lets Python raise KeyboardInterrupt."""

    def __init__(self, unit: str, total: int = 0) -> None:
        self.unit = unit
        self.total = total
        self.due = time.monotonic() + QUIET_SECONDS
        self.is_shown = False

    def __call__(self, done: int) -> None:
        if (now := time.monotonic()) < self.due or sys.stderr is None or not sys.stderr.isatty():
            return
        self.due, self.is_shown = now + SECONDS_BETWEEN, True
        of_total = f" of {self.total:,}" if self.total else ""
        print(f"\rwarpfit: {done:,}{of_total} {self.unit}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
