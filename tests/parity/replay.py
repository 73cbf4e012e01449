"""replay.rs, through the Python package."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import stillwatch

SAVED_AT = 500
RULES: dict[str, Any] = {
    "zone.floor.polygon": [(40, 30), (128, 30), (128, 96), (40, 96)],
    "line.gate.points": [(64, 0), (64, 96)],
}

mode, preset, clip, snapshot = sys.argv[1:]
if mode == "resume":
    detector = stillwatch.Detector.restore(Path(snapshot).read_bytes())
else:
    detector = stillwatch.Detector(preset, format="nv12", alarm_after=5, min_area=20, **RULES)

for frame in np.fromfile(clip, np.uint8).reshape(-1, 96 * 3 // 2, 128)[detector.frames :]:
    if detector.frames == SAVED_AT and mode == "save":
        Path(snapshot).write_bytes(detector.snapshot())
    sys.stdout.buffer.write(detector.apply(frame).tobytes())
    for event in detector.events:
        place = event.zone or event.line or ""
        words = (event.kind, event.id, event.frame, *event.box, event.count or 0, place)
        sys.stdout.buffer.write(" ".join(map(str, words)).encode() + b"\n")
