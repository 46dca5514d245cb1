"""Times a checkpoint beside a plain write of as many bytes, and prints Markdown. See docs/performance.md."""

import argparse
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import reprise

COUNT = """
params { name: "passes" i64: 1 }
buffers { name: "u" shape: "n" }
nodes { loop { max_iterations: "passes" nodes { compute: "u += 1" } } }
"""


def write_plainly(path: Path, size: int) -> float:
    piece = np.random.default_rng(0).bytes(1 << 22)
    start = time.perf_counter()
    with path.open("wb", buffering=0) as file:
        for _ in range(size // len(piece)):
            file.write(piece)
        os.fsync(file.fileno())
    return time.perf_counter() - start


def peak_mebibytes() -> float:
    """Of this process and its daemon, together."""
    children = " ".join(path.read_text() for path in Path("/proc/self/task").glob("*/children")).split()
    texts = [Path(f"/proc/{process}/status").read_text() for process in ["self", *children]]
    return sum(int(number) for text in texts for number in re.findall(r"VmHWM:\s*(\d+)", text)) / 1024


def large_rows(session: reprise.Session, folder: Path, size: int) -> None:
    executable = session.load(COUNT).instantiate(n=size // 8, passes=2**60)
    executable.replay(timeout=1e-3)
    before, saves, resumes, writes = peak_mebibytes(), [], [], []
    for _ in range(5):
        start = time.perf_counter()
        executable.replay(timeout=1e-3)
        middle = time.perf_counter()
        assert executable.replay(timeout=1e-3, checkpoint=folder / "state.npz").checkpointed
        end = time.perf_counter()
        executable.replay(timeout=1e-3, resume=folder / "state.npz")
        saves.append(end - middle - (middle - start))
        resumes.append(time.perf_counter() - end)
        (folder / "state.npz").unlink()
        writes.append(write_plainly(folder / "plain", size))
        (folder / "plain").unlink()
    plain = statistics.median(writes)
    for what, times in [(f"a checkpoint of {size >> 20:,} MiB", saves), ("resuming from it", resumes)]:
        ours = statistics.median(times)
        print(f"| {what} | {ours:.2f} s | writing and syncing as much | {plain:.2f} s | {ours / plain:.2f} |")
    print(f"| more peak memory for both, in client and daemon | {peak_mebibytes() - before:.0f} MiB | | | |")


def idle_row(session: reprise.Session, folder: Path, passes: int) -> None:
    executable = session.load(COUNT).instantiate(n=1024, passes=passes)
    pairs = [
        (executable.replay(checkpoint=folder / "unused.npz").seconds, executable.replay().seconds) for _ in range(15)
    ]
    asked, plain = (1e9 * statistics.median(times) / passes for times in zip(*pairs))
    print(
        f"| a pass over 1,024 elements, ready to be saved | {asked:.0f} ns | with no checkpoint | {plain:.0f} ns | {asked / plain:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small sizes, which give no useful figure")
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="auto")
    parser.add_argument("--folder", help="on the disk to measure; by default that of temporary files")
    options = parser.parse_args()
    print("| what | Reprise | baseline | its figure | ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder, reprise.Session(backend=options.backend) as session:
        large_rows(session, Path(folder), 1 << (22 if options.quick else 30))
        idle_row(session, Path(folder), 100 if options.quick else 10**6)


if __name__ == "__main__":
    main()
