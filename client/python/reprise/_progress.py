"""The line that `progress=True` draws on standard error."""

import sys
import time

from reprise._records import Sample


class ProgressLine:
    def __init__(self) -> None:
        self.sample: Sample | None = None
        self._start = time.monotonic()
        self._width = 0

    def draw(self) -> None:
        line = f"{time.monotonic() - self._start:5.1f} s"
        if self.sample:
            line += f"  {self.sample.loop}: iteration {self.sample.iteration}"
            line += "".join(f", {name} {value:.3e}" for name, value in self.sample.monitors.items())
        line = "".join(filter(str.isprintable, line))
        print("\r" + line.ljust(self._width), end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def end(self) -> None:
        self.draw()
        print(file=sys.stderr, flush=True)
