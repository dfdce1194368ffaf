"""Progress as one line that rewrites itself, which terminals and notebooks both can show."""

import sys
import time

_BAR = 20  # characters
_LONGEST_TASK = 36  # so that the line fits 80 columns


class StatusLine:
    def __init__(self) -> None:
        self._start = time.monotonic()
        self._width = 0

    def show(self, task: str, done: int, total: int) -> None:
        filled = min(_BAR * done // max(total, 1), _BAR)
        bar = "#" * filled + "-" * (_BAR - filled)
        self._write(f"{time.monotonic() - self._start:3.0f} s [{bar}] {task[:_LONGEST_TASK]} {done}/{total}")

    def close(self) -> None:
        if self._width:
            self._write("", end="\r")

    def _write(self, text: str, end: str = "") -> None:
        self._width = max(self._width, len(text))
        print("\r" + text.ljust(self._width), end=end, file=sys.stderr, flush=True)
