"""Time Stillwatch and OpenCV's subtractors on the same decoded frames, one thread each.

    pip install ./bindings/python opencv-contrib-python-headless
    python benches/peers.py FOLDER [--frames N] [--write docs/performance.md]

Every method takes each short run of frames in turn, so that a noisy machine slows all alike.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import stillwatch
from tables import publish, table

VIDEO_SUFFIXES = {".avi", ".mkv", ".mov", ".mp4"}
RUN_FRAMES = 25
LEAST_FRAMES = 50

# For each method: how to make it, and whether it takes grey frames rather than BGR.
METHODS: dict[str, tuple[Callable[[], Any], bool]] = {
    "MOG2": (cv2.createBackgroundSubtractorMOG2, False),
    "KNN": (cv2.createBackgroundSubtractorKNN, False),
    "CNT": (cv2.bgsegm.createBackgroundSubtractorCNT, True),
    "default": (lambda: stillwatch.Detector(preset="default"), False),
    "sgmm": (lambda: stillwatch.Detector(preset="sgmm"), False),
    "sgmm-sod": (lambda: stillwatch.Detector(preset="sgmm-sod"), False),
    "embedded": (lambda: stillwatch.Detector(preset="embedded"), True),
}
# Each preset, and the peer that it is compared with.
RIVALS = {"default": "MOG2", "sgmm": "MOG2", "sgmm-sod": "MOG2", "embedded": "CNT"}


@dataclass
class Timing:
    """One method's nanoseconds for each frame of a clip."""

    subtractor: Any
    frames: list[int] = field(default_factory=list)
    mask: Any = None

    def play(self, frames: list[Any]) -> None:
        for frame in frames:
            start = time.thread_time_ns()
            self.mask = self.subtractor.apply(frame, self.mask)
            self.frames.append(time.thread_time_ns() - start)

    def mean(self) -> float:
        """The first frame allocates, and is left out."""
        return statistics.fmean(self.frames[1:])


@dataclass
class Result:
    name: str
    width: int
    height: int
    means: dict[str, float]
    slowest: dict[str, float]


def runs_of_frames(video: Path, limit: int) -> Iterator[list[Any]]:
    capture = cv2.VideoCapture(str(video))
    for _ in range(limit // RUN_FRAMES):
        frames = [frame for read, frame in (capture.read() for _ in range(RUN_FRAMES)) if read]
        if not frames:
            return
        yield frames


def time_clip(video: Path, limit: int) -> Result | None:
    timings = {name: Timing(make()) for name, (make, _) in METHODS.items()}
    # A frame is slow only if it is slow twice: once may be an interrupt, or the start of a run,
    # when other methods have emptied the cache. So the repeats' runs start one frame earlier.
    repeats = {name: Timing(METHODS[name][0]()) for name in RIVALS}
    held: list[tuple[Any, Any]] = []
    for colour in runs_of_frames(video, limit):
        grey = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in colour]
        for name, timing in timings.items():
            timing.play(grey if METHODS[name][1] else colour)
        *due, last = [*held, *zip(colour, grey, strict=True)]
        held = [last]
        for name, timing in repeats.items():
            timing.play([pair[METHODS[name][1]] for pair in due])
    if len(timings["MOG2"].frames) < LEAST_FRAMES:
        return None
    slowest = {}
    for name, repeat in repeats.items():
        frames = list(map(min, timings[name].frames[1:], repeat.frames[1:]))
        slowest[name] = max(frames) / statistics.median(frames)
    height, width = grey[0].shape
    means = {name: timing.mean() / (width * height) for name, timing in timings.items()}
    return Result(
        video.parent.name if video.stem == "video" else video.stem, width, height, means, slowest
    )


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
        rows.append([label, "", "", "", "", *spikes])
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
    parser.add_argument("--frames", type=int, default=300, help="from the start of each video")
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
