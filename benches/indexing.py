"""Times indexing a video against DVR-Scan's scan of it, decoding included, and prints the ratio.

    python3 -m venv /tmp/dvr-scan && /tmp/dvr-scan/bin/pip install dvr-scan
    cargo build --release -p stillwatch-cli
    python3 benches/indexing.py street_720p.mp4 --dvr-scan /tmp/dvr-scan/bin/dvr-scan

Both analyse every frame at full resolution, with their default settings otherwise. They take turns
on the same cores; put `taskset` in front to choose those.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

RELEASE_BUILD = Path(__file__).parents[1] / "target/release/stillwatch"


class Timing(NamedTuple):
    """Seconds on the clock, and seconds of CPU in a process and those that it started."""

    wall: float
    cpu: float


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(command: Sequence[str | Path]) -> Timing:
    wall, cpu = time.perf_counter(), children_cpu()
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{run.stdout}{run.stderr}")
    return Timing(time.perf_counter() - wall, children_cpu() - cpu)


def typical(timings: Sequence[Timing]) -> Timing:
    return Timing(median(it.wall for it in timings), median(it.cpu for it in timings))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("--stillwatch", default=RELEASE_BUILD, help="the command to time")
    parser.add_argument("--dvr-scan", default="dvr-scan", help="the command to time it against")
    parser.add_argument("--runs", type=int, default=3, help="the median is of this many")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        ours = [args.stillwatch, "detect", args.video, "--index", Path(folder) / "index.swi"]
        ours += ["--set", "analysis_pixels=0"]
        theirs = [args.dvr_scan, "--input", args.video, "--scan-only", "--quiet"]
        theirs += ["--downscale-factor", "1", "--ignore-user-config"]
        turns = [(measure(ours), measure(theirs)) for _ in range(args.runs)]
    # Python and OpenCV take a while to load, which a longer video would hide.
    start_up = typical([measure([args.dvr_scan, "--help"]) for _ in range(args.runs)])
    stillwatch, dvr_scan = (typical(timings) for timings in zip(*turns, strict=True))

    print(f"{args.video.name}, {len(os.sched_getaffinity(0))} cores, median of {args.runs}")
    rows = {"Stillwatch": stillwatch, "DVR-Scan": dvr_scan, "its start-up": start_up}
    for name, timing in rows.items():
        print(f"{name:<12} {timing.wall:7.2f} s, {timing.cpu:7.2f} s of CPU")
    print(
        f"Stillwatch is {dvr_scan.wall / stillwatch.wall:.1f} times as fast "
        f"({(dvr_scan.wall - start_up.wall) / stillwatch.wall:.1f} without DVR-Scan's start-up, "
        f"{dvr_scan.cpu / stillwatch.cpu:.1f} by CPU time)"
    )


if __name__ == "__main__":
    main()
