"""Tampers with real clips through ffmpeg, and prints the cause that the detector gives for each.

    cargo build --release -p stillwatch-cli
    python3 benches/tamper.py street.mp4 hall.mp4 ...

Each clip is altered from `--at` seconds on, and compressed as a camera would. The result is right
if there is one `scene_change`, after that time and with the true cause, and no alarm.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

RELEASE_BUILD = Path(__file__).parents[1] / "target/release/stillwatch"
# A part of the view must stay hidden for eight seconds to count as covered.
SECONDS_AFTER = 14
# Every clip is cropped, which leaves the camera room to turn.
VIEW = "crop=trunc(iw*0.4)*2:trunc(ih*0.4)*2"


class Tampering(NamedTuple):
    """ffmpeg filters, in which ON is true once it has begun."""

    cause: str | None
    filters: str = "null"
    corner: str = "0:0"


def cover(part: str, colour: str) -> Tampering:
    return Tampering("covered", f"drawbox={part}:{colour}:fill:enable=ON")


TAMPERINGS = {
    "untouched": Tampering(None),
    "covered": cover("0:0:iw:ih", "0x181410"),
    "sprayed": cover("0:0:iw:ih", "0xb03020@0.9"),
    "left 40% covered": cover("0:0:iw*0.4:ih", "0x181410"),
    "lower 40% covered": cover("0:ih*0.6:iw:ih", "0xd8d0c0"),
    "middle 40% sprayed": cover("iw*0.18:ih*0.18:iw*0.64:ih*0.63", "0xb03020@0.9"),
    "defocused": Tampering("defocused", "gblur=sigma=BLUR:enable=ON"),
    "turned": Tampering("moved", corner="ON*iw*0.2:ON*ih*0.1"),
    "nudged": Tampering("moved", corner="ON*iw*0.025:0"),
    "darker": Tampering("light", "lutyuv=16+(val-16)/2:64+val/2:64+val/2:enable=ON"),
    "brighter": Tampering("light", "lutyuv=16+(val-16)*0.55:58+val*0.55:58+val*0.55:enable=1-ON"),
}


def width_of(clip: Path) -> int:
    words = "-v error -select_streams v:0 -show_entries stream=width -of json".split()
    reply = subprocess.check_output(["ffprobe", *words, clip])
    return int(json.loads(reply)["streams"][0]["width"])


def alter(clip: Path, tampering: Tampering, at: float, out: Path) -> None:
    filters = f"format=yuv420p,{VIEW}:{tampering.corner},{tampering.filters},noise=c0s=3:c0f=t"
    filters = filters.replace("ON", f"gte(t\\,{at})").replace("BLUR", str(width_of(clip) / 100))
    words: list[str | Path] = ["ffmpeg", "-v", "error", "-nostdin", "-y", "-i", clip, "-an"]
    words += ["-t", str(at + SECONDS_AFTER), "-vf", filters]
    subprocess.run([*words, "-c:v", "libx264", "-preset", "superfast", out], check=True)


def findings(stillwatch: Path, video: Path) -> list[dict[str, Any]]:
    words: list[str | Path] = [stillwatch, "detect", video, "--alarm-after", "10", "--events", "-"]
    lines = subprocess.run(words, capture_output=True, check=True).stdout.splitlines()
    kinds = ("scene_change", "abandoned", "removed", "signal_lost")
    return [event for event in map(json.loads, lines) if event["event"] in kinds]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clips", type=Path, nargs="+", help="of a fixed camera, 30 s or longer")
    parser.add_argument("--stillwatch", type=Path, default=RELEASE_BUILD)
    parser.add_argument("--at", type=float, default=15, help="when the tampering begins")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the altered clips")
    args = parser.parse_args()

    right = 0
    with tempfile.TemporaryDirectory() as scratch:
        for clip in args.clips:
            print(clip)
            for name, tampering in TAMPERINGS.items():
                label = f"{clip.parent.name} {clip.stem} {args.at:g} {name}.mp4"
                video = (args.keep or Path(scratch)) / label
                if not video.exists():
                    alter(clip, tampering, args.at, video)
                found = [
                    (event.get("cause", event["event"]), event["time"] - args.at)
                    for event in findings(args.stillwatch, video)
                ]
                wanted = [(tampering.cause, True)] if tampering.cause else []
                is_right = [(cause, delay >= 0) for cause, delay in found] == wanted
                right += is_right
                said = ", ".join(f"{cause} after {delay:.1f} s" for cause, delay in found)
                print(f"  {name:20} {'right' if is_right else 'WRONG'}  {said}", flush=True)
    print(f"{right} of {len(args.clips) * len(TAMPERINGS)} are right")


if __name__ == "__main__":
    main()
