"""Labelled clips, their altered copies, and the F-measure on them."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
FRAME_RATE = 25


@dataclass(frozen=True)
class Change:
    """An alteration of a clip: ffmpeg filters for both video and truth, and for the video alone."""

    geometry: str = "null"
    looks: str = "null"
    crf: int | None = None
    frame_step: int = 1


@dataclass
class Clip:
    frames: Bytes  # I420, as rows of luma and then chroma
    truth: Bytes
    frame_rate: float

    def f_measure(self, segment: Callable[[Bytes, float], Bytes]) -> float:
        """CDnet's rule: 255 is foreground, up to 50 is background, and the rest is not scored."""
        hits = errors = 0
        for index, (frame, labels) in enumerate(zip(self.frames, self.truth, strict=True)):
            found, wanted = segment(frame, index / self.frame_rate) > 127, labels == 255
            both = int(np.count_nonzero(found & wanted))
            hits += both
            errors += (
                int(np.count_nonzero(wanted)) - both + int(np.count_nonzero(found & (labels <= 50)))
            )
        return 2 * hits / (2 * hits + errors)


def ffmpeg(source: Path, filters: str, *output: str) -> bytes:
    flags = [
        "-v",
        "error",
        "-nostdin",
        "-i",
        str(source),
        "-vf",
        filters,
        "-fps_mode",
        "passthrough",
    ]
    return subprocess.run(["ffmpeg", *flags, *output], check=True, stdout=subprocess.PIPE).stdout


def decode(source: Path, filters: str, pixels: str) -> Bytes:
    data = ffmpeg(source, filters, "-pix_fmt", pixels, "-f", "yuv4mpegpipe", "-")
    start = data.index(b"\n") + 1
    width, height = (int(word[1:]) for word in data[:start].split()[1:3])
    rows, marker = height if pixels == "gray" else height * 3 // 2, len(b"FRAME\n")
    frames = np.frombuffer(data, np.uint8, offset=start).reshape(-1, marker + rows * width)
    return frames[:, marker:].reshape(-1, rows, width)


def load(folder: Path, change: Change) -> Clip:
    """The clip of `video.mp4` and `truth.mkv` in `folder`."""
    shared = f"framestep={change.frame_step},{change.geometry}"
    video, filters = folder / "video.mp4", f"{shared.format(scaling='area')},{change.looks}"
    with tempfile.TemporaryDirectory() as scratch:
        if change.crf:
            encoded = Path(scratch) / "encoded.mp4"
            ffmpeg(
                video,
                filters,
                "-c:v",
                "libx264",
                "-preset",
                "veryfast",
                "-crf",
                str(change.crf),
                str(encoded),
            )
            video, filters = encoded, "null"
        frames = decode(video, filters, "yuv420p")
    truth = decode(folder / "truth.mkv", shared.format(scaling="neighbor"), "gray")
    return Clip(frames, truth, FRAME_RATE / change.frame_step)
