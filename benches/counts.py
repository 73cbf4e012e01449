"""Counts across ten lines, beside the counts of labelled tracks.

Usage: python benches/counts.py COMMAND VIDEO TRUTH [FURTHER FLAGS OF DETECT]

TRUTH is MOTChallenge text. It is counted in two ways, by the bottom of each box: by the rule of
docs/rules.md, under which dithering counts once, and with every change of side, however brief.
"""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
# From edge to edge, in fractions of the picture.
LINES = {
    **{f"x={x}": [(x, 0.0), (x, 1.0)] for x in (0.25, 0.4, 0.55, 0.7, 0.85)},
    **{f"y={y}": [(0.0, y), (1.0, y)] for y in (0.4, 0.5, 0.6)},
    "falling": [(0.0, 0.0), (1.0, 1.0)],
    "rising": [(0.0, 1.0), (1.0, 0.0)],
}


def labelled(truth: Points, ends: Points, clearance: float) -> list[int]:
    """The crossings from left to right, and the others."""
    (x, y), (across, down) = ends[0], ends[1] - ends[0]
    steps = []
    for person in np.unique(truth[:, 1]):
        rows = truth[truth[:, 1] == person]
        _, _, left, top, width, height = rows[np.argsort(rows[:, 0]), :6].T
        right = ((left + width / 2 - x) * down - (top + height - y) * across) / np.hypot(
            across, down
        )
        settled = np.abs(right) >= clearance * np.sqrt(width * height)
        settled[[0, -1]] = True
        steps += np.diff((right[settled] > 0).astype(int)).tolist()
    return [steps.count(1), steps.count(-1)]


def main(command: str, video: str, truth_file: str, *flags: str) -> None:
    probe = "ffprobe -v error -select_streams v:0 -show_entries stream=width,height -of csv=p=0"
    size = np.array(subprocess.check_output([*probe.split(), video], text=True).split(","), float)
    detect = [command, "detect", video, "--events", "-", *flags]
    for number, ends in enumerate(LINES.values()):
        detect += [
            "--set",
            f"line.{number}.points={ends}",
            "--set",
            f"line.{number}.frame_size=1,1",
        ]
    events = map(json.loads, subprocess.check_output(detect).splitlines())
    found = Counter((event.get("line"), event.get("direction")) for event in events)

    truth, table = np.loadtxt(truth_file, delimiter=","), []
    print("| Line | Counted, each way | Labelled | Labelled, every change |\n|---|---|---|---|")
    for number, (name, ends) in enumerate(LINES.items()):
        row = [[found[str(number), way] for way in ("left_to_right", "right_to_left")]]
        row += [labelled(truth, np.array(ends) * size, clearance) for clearance in (0.5, 0)]
        table.append(row)
        print(f"| {name} |", *(f"{one}, {other} |" for one, other in row))
    counts, *references = np.array(table).sum(axis=2).T
    for wanted in references:
        error = np.abs(counts - wanted).sum() / wanted.sum()
        print(f"{counts.sum()} against {wanted.sum()}; the lines' errors add up to {error:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
