"""Score and time the `kde`, `histogram` and `block-motion` presets, through the command.

    python benches/alternatives.py accuracy|warm_up|speed STILLWATCH CLIP...

Each clip is a folder with `video.mp4` and a `truth.mkv` of CDnet's labels.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tables import table

PRESETS = ["kde", "histogram", "block-motion"]
# The best of 3, 5, 8 and 12 on the clips that `block-motion` was tuned on.
DIFFERENCE = 12
WARM_UP_FRAMES = 50


def greys(path: Path) -> Iterator[Any]:
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def cleaned(mask: Any) -> Any:
    """The clean-up of `block-motion`: a vote, a closing, hole filling and a median."""
    closed = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    outside = cv2.copyMakeBorder(closed, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    cv2.floodFill(outside, None, (0, 0), (128,))
    return cv2.medianBlur((outside[1:-1, 1:-1] != 128).astype(np.uint8) * 255, 5)


def differences(video: Path) -> Iterator[Any]:
    """Frame differencing, at the size that `block-motion` analyses."""
    height, width = next(greys(video)).shape
    scale = next(it for it in range(1, 64) if width * height <= 130_000 * it * it)
    size = (width // scale, height // scale)
    yield np.zeros((height, width), np.uint8)
    reduced = (cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in greys(video))
    for last, frame in pairwise(reduced):
        mask = cleaned(cv2.threshold(cv2.absdiff(last, frame), DIFFERENCE, 255, 0)[1])
        yield cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST)


def write_y4m(path: Path, frames: Iterable[Any]) -> Path:
    with path.open("wb") as out:
        for number, frame in enumerate(frames):
            if number == 0:
                out.write(f"YUV4MPEG2 W{frame.shape[1]} H{frame.shape[0]} F25:1 Cmono\n".encode())
            out.write(b"FRAME\n" + frame.tobytes())
    return path


class Command:
    def __init__(self, program: str, scratch: Path) -> None:
        self.program, self.scratch = program, scratch

    def run(self, *words: object) -> bytes:
        line = [self.program, *map(str, words)]
        return subprocess.run(line, check=True, capture_output=True).stdout

    def masks(self, video: Path, preset: str, *more: str) -> Path:
        path = self.scratch / f"{preset}.y4m"
        self.run("detect", video, "--preset", preset, "--masks", path, *more)
        return path

    def score(self, masks: Path, truth: Path) -> Any:
        return json.loads(self.run("eval", "--json", masks, truth))


def accuracy(command: Command, clips: list[Path]) -> None:
    scores: dict[str, list[Any]] = {name: [] for name in [*PRESETS, "Frame differencing"]}
    for clip in clips:
        video, truth = (
            clip / "video.mp4",
            write_y4m(command.scratch / "t.y4m", greys(clip / "truth.mkv")),
        )
        masks = [command.masks(video, preset) for preset in PRESETS]
        masks.append(write_y4m(command.scratch / "differences.y4m", differences(video)))
        for each, path in zip(scores.values(), masks, strict=True):
            each.append(command.score(path, truth))
        print(clip.name, *(f"{each[-1]['f_measure']:.3f}" for each in scores.values()), flush=True)
    rows = [
        [
            measure,
            *(f"{statistics.fmean(it[measure] for it in each):.3f}" for each in scores.values()),
        ]
        for measure, value in scores["kde"][0].items()
        if isinstance(value, float)
    ]
    print(table(["Mean of", *scores], rows))


def warm_up(command: Command, clips: list[Path]) -> None:
    """From two thirds of the way into each clip, as after a new view."""
    rows = []
    for clip in clips:
        start = (
            int(cv2.VideoCapture(str(clip / "video.mp4")).get(cv2.CAP_PROP_FRAME_COUNT)) * 2 // 3
        )
        cut = command.scratch / "cut.y4m"
        trim = f"trim=start_frame={start}:end_frame={start + WARM_UP_FRAMES}"
        line = ["ffmpeg", "-v", "error", "-y", "-i", str(clip / "video.mp4"), "-vf", trim]
        subprocess.run(
            [*line, "-frames:v", str(WARM_UP_FRAMES), "-fps_mode", "passthrough", str(cut)],
            check=True,
        )
        truth = np.stack(list(islice(greys(clip / "truth.mkv"), start, start + WARM_UP_FRAMES)))
        usual, motion = (
            np.stack(list(greys(command.masks(cut, it)))) > 127
            for it in ("default", "block-motion")
        )
        if (truth == 255).any():
            found = [usual, motion, usual & motion, usual | motion]
            rows.append(
                [
                    2
                    * (it & (truth == 255)).sum()
                    / (
                        (it & (truth <= 50)).sum()
                        + (it & (truth == 255)).sum()
                        + (truth == 255).sum()
                    )
                    for it in found
                ]
            )
    means = [f"{it:.3f}" for it in np.mean(rows, axis=0)]
    print(table(["Clips", "default", "block-motion", "Both", "Either"], [[str(len(rows)), *means]]))


def speed(command: Command, clips: list[Path]) -> None:
    """CPU time on the first clip, decoded beforehand."""
    video, rows = command.scratch / "speed.y4m", []
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", "-i", str(clips[0] / "video.mp4"), str(video)], check=True
    )
    for preset in ["default", *PRESETS]:
        before = os.times().children_user
        command.run("detect", video, "--preset", preset)
        rows.append([preset, f"{os.times().children_user - before:.2f}"])
    print(table([clips[0].name, "CPU seconds"], rows))


def main() -> None:
    studies = {study.__name__: study for study in (accuracy, warm_up, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("program")
    parser.add_argument("clips", nargs="+", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        studies[args.study](Command(args.program, Path(scratch)), args.clips)


if __name__ == "__main__":
    main()
