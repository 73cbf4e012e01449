"""Score masks on labelled clips: by preset, by stage, on altered footage, and near each setting.

    pip install ./bindings/python opencv-contrib-python-headless
    python benches/accuracy.py presets|stages|changes|settings FOLDER [--write docs/accuracy.md]

FOLDER holds a folder for each clip, with `video.mp4` and a `truth.mkv` of CDnet's labels.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import stillwatch
from footage import Bytes, Change, Clip, load
from tables import publish, table

STAGES: dict[str, dict[str, object]] = {
    "Ghost test": {"ghost_test": False},
    "All of the static-object stage": {"static_model": "off"},
    "Slow learning under the mask": {"slow_learning": "none"},
    "Restlessness": {"follow_restlessness": False},
    "Shadows and highlights": {"shadow_ratio": 1, "highlight_ratio": 1, "texture_check": False},
    "Their texture check alone": {"texture_check": False},
    "Displacement check": {"displacement_check": False},
    "Light and scene changes": {"follow_light": False},
    "Stabiliser": {"stabilise": False},
    "Noise that grows with brightness": {"brightness_noise": 0},
    "Third mode": {"modes": 2},
    "Closing": {"closing_radius": 0},
    "Hole filling": {"largest_hole": 0},
    "Last median": {"smoothing_radius": 0},
}
A_THIRD = "scale=trunc(iw/6)*2:trunc(ih/6)*2:flags={scaling}"
FLICKER = "noise=c0s=7:c0f=t,eq=brightness='0.012*sin(n*1.9)':eval=frame"
CHANGES = {
    "As they are": Change(),
    "Mirrored": Change(geometry="hflip"),
    "Doubled in size": Change(geometry="scale=iw*2:ih*2:flags={scaling}"),
    "Encoded again at CRF 28": Change(crf=28),
    "Grey": Change(looks="lutyuv=u=128:v=128"),
    "A fifth of the frame rate": Change(frame_step=5),
    "Nine copies at a third of the size, noisy and flickering, at CRF 32": Change(
        geometry=f"{A_THIRD},split=3,hstack=3,split=3,vstack=3",
        looks=FLICKER,
        crf=32,
    ),
}
PEERS: dict[str, Callable[[], Any]] = {
    "MOG2": cv2.createBackgroundSubtractorMOG2,
    "KNN": cv2.createBackgroundSubtractorKNN,
}


@dataclass
class Outcome:
    f: float
    seconds: float


def run(clip: Clip, settings: Mapping[str, Any]) -> Outcome:
    detector, spent = stillwatch.Detector(format="i420", **settings), 0.0

    def segment(frame: Bytes, timestamp: float) -> Bytes:
        nonlocal spent
        start = time.thread_time()
        mask = detector.apply(frame, timestamp=timestamp)
        spent += time.thread_time() - start
        return mask

    return Outcome(clip.f_measure(segment), spent)


def run_peer(clip: Clip, peer: Any) -> float:
    """Shadows count as background, and a 5×5 median follows."""

    def segment(frame: Bytes, _: float) -> Any:
        mask = peer.apply(cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_I420))
        return cv2.medianBlur(cv2.threshold(mask, 254, 255, cv2.THRESH_BINARY)[1], 5)

    return clip.f_measure(segment)


def run_all(
    folders: list[Path], trials: Mapping[str, Mapping[str, object]]
) -> dict[str, list[Outcome]]:
    outcomes: dict[str, list[Outcome]] = {name: [] for name in trials}
    for folder in folders:
        clip = load(folder, Change())
        for name, settings in trials.items():
            outcomes[name].append(run(clip, settings))
    return outcomes


def mean_f(outcomes: list[Outcome]) -> float:
    return statistics.fmean(outcome.f for outcome in outcomes)


def presets(folders: list[Path]) -> str:
    # These are scored by alternatives.py, beside their own rivals.
    others = {"kde", "histogram", "block-motion"}
    names = [name for name in stillwatch.presets() if name not in others]
    outcomes = run_all(folders, {name: {"preset": name} for name in names})
    rows = [
        [folder.name, *(f"{each[at].f:.3f}" for each in outcomes.values())]
        for at, folder in enumerate(folders)
    ]
    rows.append(["**Mean**", *(f"{mean_f(each):.3f}" for each in outcomes.values())])
    return table(["Clip", *outcomes], rows)


def stages(folders: list[Path]) -> str:
    outcomes = run_all(folders, {"": {}, **STAGES})
    whole, rows = outcomes.pop(""), []
    for name, without in outcomes.items():
        gains = [
            (a.f - b.f, folder.name) for a, b, folder in zip(whole, without, folders, strict=True)
        ]
        cost = 1 - statistics.geometric_mean(
            b.seconds / a.seconds for a, b in zip(whole, without, strict=True)
        )
        most, clip = max(gains)
        rows.append(
            [
                name,
                f"{mean_f(whole) - mean_f(without):+.3f}",
                f"{most:+.3f} on {clip}",
                f"{cost:.0%}",
            ]
        )
    return table(["Stage", "Mean F added", "Most added", "Share of the time"], rows)


def changes(folders: list[Path]) -> str:
    rows = []
    for name, change in CHANGES.items():
        # The peers are slow, and mirroring or enlarging tells nothing new about them.
        with_peers = change.geometry == "null" or change.crf
        scores = []
        for folder in folders:
            clip = load(folder, change)
            scores.append(
                [
                    run(clip, {}).f,
                    *(run_peer(clip, make()) for make in PEERS.values() if with_peers),
                ]
            )
        means = [f"{statistics.fmean(column):.3f}" for column in zip(*scores, strict=True)]
        rows.append([name, *means, *[""] * (1 + len(PEERS) - len(means))])
    return table(["Clips", "default", *PEERS], rows)


def settings(folders: list[Path]) -> str:
    trials = {}
    for key, text in stillwatch.Detector().settings.items():
        if key != "sensitivity" and text.replace(".", "").isdigit() and float(text) > 0:
            for factor in (0.8, 1.2):
                value = float(text) * factor
                # Whole-number settings refuse a fraction, and take the nearest whole number.
                for nearby in (round(value, 6), round(value)):
                    if nearby != float(text) and is_accepted(key, nearby):
                        trials[f"`{key}` = {nearby:g}"] = {key: nearby}
                        break
    outcomes = run_all(folders, {"": {}, **trials})
    whole = mean_f(outcomes.pop(""))
    worst = sorted((mean_f(each) - whole, name) for name, each in outcomes.items())[:5]
    return table(
        [f"The five worst of {len(trials)} changes", "Mean F"],
        [[name, f"{loss:+.3f}"] for loss, name in worst],
    )


def is_accepted(key: str, value: float) -> bool:
    chosen: dict[str, Any] = {key: value}
    try:
        stillwatch.Detector(**chosen)
    except (stillwatch.Error, TypeError):
        return False
    return True


def main() -> None:
    studies = {study.__name__: study for study in (presets, stages, changes, settings)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", choices=studies)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", type=Path, help="the page whose table is replaced")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    folders = sorted(truth.parent for truth in args.folder.glob("*/truth.mkv"))
    if not folders:
        parser.error(f"no folder in {args.folder} has a truth.mkv")
    publish(args.study, studies[args.study](folders), args.write)


if __name__ == "__main__":
    main()
