"""The subtractors that are compared, and the timing of their frames."""

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import stillwatch

# For each method: how to make it, and whether it takes grey frames rather than BGR.
METHODS: dict[str, tuple[Callable[[], Any], bool]] = {
    "MOG2": (cv2.createBackgroundSubtractorMOG2, False),
    "CNT": (cv2.bgsegm.createBackgroundSubtractorCNT, True),
    "default": (lambda: stillwatch.Detector(preset="default"), False),
    "sgmm": (lambda: stillwatch.Detector(preset="sgmm"), False),
    "sgmm-sod": (lambda: stillwatch.Detector(preset="sgmm-sod"), False),
    "embedded": (lambda: stillwatch.Detector(preset="embedded"), True),
}


class Timing:
    """One subtractor's nanoseconds of CPU time for each frame of a clip."""

    def __init__(self, make: Callable[[], Any], takes_grey: bool) -> None:
        self.subtractor, self.takes_grey = make(), takes_grey
        self.frames: list[int] = []
        self.mask: Any = None

    def play(self, frame: Any) -> None:
        start = time.thread_time_ns()
        self.mask = self.subtractor.apply(frame, self.mask)
        self.frames.append(time.thread_time_ns() - start)

    def mean(self) -> float:
        """The first frame allocates, and is left out."""
        return statistics.fmean(self.frames[1:])


def frames_of(video: Path) -> Iterator[Any]:
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (reply := capture.read())[0]:
        yield reply[1]


def name_of(video: Path) -> str:
    return video.parent.name if video.stem == "video" else video.stem
