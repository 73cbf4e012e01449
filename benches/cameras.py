"""Time 16 cameras on one core, and work out how many a core could serve.

    python benches/cameras.py VIDEO... [--frames N] [--write docs/performance.md]

The cameras take each frame in turn, so each finds the cache filled by the other 15.
"""

import argparse
import statistics
from itertools import islice
from pathlib import Path

import cv2
from tables import publish, table
from timing import METHODS, Timing, frames_of, name_of

CAMERAS = 16
FRAME_RATE = 10
COMPARED = ("MOG2", "default", "embedded")


def cameras_a_core(video: Path, method: str, limit: int) -> float:
    cameras = [Timing(*METHODS[method]) for _ in range(CAMERAS)]
    for frame in islice(frames_of(video), limit):
        if cameras[0].takes_grey:
            frame = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        for camera in cameras:
            # A decoder would have just written each camera's own frame.
            camera.play(frame.copy())
    return 1e9 / FRAME_RATE / statistics.fmean(camera.mean() for camera in cameras)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=300, help="from the start of each video")
    parser.add_argument("--write", type=Path, help="the page whose table is replaced")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    rows = []
    for video in args.videos:
        height, width, _ = next(frames_of(video)).shape
        counts = [f"{cameras_a_core(video, method, args.frames):.0f}" for method in COMPARED]
        rows.append([name_of(video), f"{width}×{height}", *counts])
    publish("cameras", table(["Clip", "Size", *COMPARED], rows), args.write)


if __name__ == "__main__":
    main()
