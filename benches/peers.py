"""Time Stillwatch and OpenCV's subtractors on the same decoded frames, one thread each.

    pip install ./bindings/python opencv-contrib-python-headless
    python benches/peers.py FOLDER [--frames N] [--write docs/performance.md]

Every method takes each frame in turn. So a noisy machine slows all alike, and no model stays in
the cache from one frame to the next, as none does beside a decoder and other cameras.
"""

import argparse
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import stillwatch
from tables import publish, table
from timing import METHODS, Timing, frames_of, name_of

VIDEO_SUFFIXES = {".avi", ".mkv", ".mov", ".mp4"}
LEAST_FRAMES = 50

# Each preset, and the peer that it is compared with.
RIVALS = {"default": "MOG2", "sgmm": "MOG2", "sgmm-sod": "MOG2", "embedded": "CNT"}


@dataclass
class Result:
    name: str
    width: int
    height: int
    means: dict[str, float]
    slowest: dict[str, float]


def time_clip(video: Path, limit: int | None) -> Result | None:
    timings = {name: Timing(*method) for name, method in METHODS.items()}
    # A frame is slow only if it is slow twice: once may be an interrupt.
    repeats = {name: Timing(*METHODS[name]) for name in RIVALS}
    height = width = 0
    for colour in islice(frames_of(video), limit):
        grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
        height, width = grey.shape
        for timing in (*timings.values(), *repeats.values()):
            timing.play(grey if timing.takes_grey else colour)
    if len(timings["MOG2"].frames) < LEAST_FRAMES:
        return None
    slowest = {}
    for name, repeat in repeats.items():
        frames = list(map(min, timings[name].frames[1:], repeat.frames[1:]))
        slowest[name] = max(frames) / statistics.median(frames)
    means = {name: timing.mean() / (width * height) for name, timing in timings.items()}
    return Result(name_of(video), width, height, means, slowest)


def report(results: list[Result]) -> str:
    def row(label: str, size: str, means: dict[str, float]) -> list[str]:
        peers = [f"{means[peer]:.1f}" for peer in METHODS if peer not in RIVALS]
        ours = [
            f"{means[name]:.2f} ({means[peer] / means[name]:.1f}×)" for name, peer in RIVALS.items()
        ]
        return [label, size, *peers, *ours]

    overall = {
        name: statistics.geometric_mean(result.means[name] for result in results)
        for name in METHODS
    }
    rows = [row(result.name, f"{result.width}×{result.height}", result.means) for result in results]
    rows.append(row("**Geometric mean**", "", overall))
    picks: dict[str, Callable[[Iterable[float]], float]] = {
        "Slowest frame over the median: typical clip": statistics.median,
        "The same: worst clip": max,
    }
    for label, pick in picks.items():
        spikes = [f"{pick(result.slowest[name] for result in results):.1f}" for name in RIVALS]
        rows.append([label, "", "", "", *spikes])
    versions = f"OpenCV {cv2.__version__}; Stillwatch at vector level `{vector_level()}`."
    return table(["Clip", "Size", *METHODS], rows) + "\n" + versions + "\n"


def vector_level() -> str:
    detector = stillwatch.Detector()
    detector.apply(cv2.getStructuringElement(cv2.MORPH_RECT, (8, 8)))
    return detector.level


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "folder", type=Path, help="searched for videos; those named truth.* are skipped"
    )
    parser.add_argument("--frames", type=int, help="from the start of each video; all if left out")
    parser.add_argument("--write", type=Path, help="the page whose table is replaced")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    videos = [
        path
        for path in args.folder.rglob("*")
        if path.suffix in VIDEO_SUFFIXES and path.stem != "truth"
    ]
    results = [result for video in videos if (result := time_clip(video, args.frames))]
    if not results:
        parser.error(f"{args.folder} holds no video of {LEAST_FRAMES} frames or more")
    results.sort(key=lambda result: (result.width * result.height, result.name))
    publish("peers", report(results), args.write)


if __name__ == "__main__":
    main()
