"""What detectors and summaries report. Times are seconds from the first frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


class PixelClass(IntEnum):
    """The values of `Detector.classes`."""

    BACKGROUND = 0
    IGNORED = 32
    HIGHLIGHT = 64
    SHADOW = 127
    STATIC = 200
    MOVING = 255


class Box(NamedTuple):
    """A box, as OpenCV's functions take one."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Event:
    """Something that happened in one frame."""

    kind: str
    """Such as `abandoned` or `motion_start`. An index takes kinds of the caller's own too."""
    id: int
    """The object, from 1. An object's events share its id. Zero where there is no object."""
    frame: int
    time: float
    since: float
    """When the object came to rest, its place was uncovered, or the motion or stay started."""
    box: Box = Box(0, 0, 0, 0)
    zone: str | None = None
    track: int | None = None
    """The track that left the object, crossed the line, or is in the zone."""
    line: str | None = None
    direction: Literal["left_to_right", "right_to_left"] | None = None
    """With the picture turned so that the line runs downwards from its first point."""
    label: str | None = None
    """What the object or track is: `person`, `vehicle`, or a detector's own word."""
    confidence: float | None = None
    """How sure an alarm is, from 0 to 1."""
    owner_left: float | None = None
    """When the owner went away from an abandoned object."""
    taken_at: float | None = None
    """When a cleared object was picked up."""
    reason: Literal["taken", "absorbed", "lost_view"] | None = None
    """Why an alarm was cleared."""
    cause: Literal["light", "infrared", "moved", "covered", "defocused", "format"] | None = None
    """Why the scene changed."""
    timestamp: float | None = None
    """The timestamp that the frame was given."""
    since_timestamp: float | None = None
    """`since` on the clock of the timestamps."""
    count: int | None = None
    """How often the line has been crossed that way, this time included."""
    occupancy: int | None = None
    """How many tracks are in the zone after an entry or exit, or while one loiters."""


class LineCounts(NamedTuple):
    """How often a line has been crossed each way."""

    left_to_right: int
    right_to_left: int


class ZoneCounts(NamedTuple):
    """The tracks that are in a zone now, and those that have come and gone."""

    occupancy: int
    entered: int
    exited: int


@dataclass(frozen=True)
class StaticObject:
    """An object that is at rest in the scene now."""

    id: int
    box: Box
    since: float
    abandoned: bool
    zone: str | None
    label: str | None = None
    confidence: float | None = None
    owner_left: float | None = None
    since_timestamp: float | None = None


@dataclass(frozen=True, eq=False)
class Crop:
    """A picture that goes with an alarm. All crops of an event show the same part of the frame."""

    kind: Literal["before", "person", "alarm"]
    time: float
    box: Box
    image: NDArray[np.uint8]
    """BGR. It is smaller than the box if frames are reduced."""


@dataclass(frozen=True)
class Blob:
    """A connected piece of the foreground."""

    box: Box
    area: int
    centroid: tuple[float, float]
    moving: bool


@dataclass(frozen=True)
class Track:
    """A moving object that is followed from frame to frame."""

    id: int
    box: Box
    velocity: tuple[float, float]
    """Pixels a second to the right and down."""
    kind: Literal["unknown", "pedestrian", "vehicle"]
    state: Literal["visible", "merged", "hidden", "resting"]
    since: float
    label: str | None = None
    """What a detector has called it. Otherwise `person` or `vehicle`, if the mask shows that."""


class Detection(NamedTuple):
    """An object that a detector has found."""

    box: Sequence[float]
    """`x`, `y`, `width` and `height`, in pixels."""
    label: str
    """What it is. People must be `person`."""
    score: float = 1.0


@dataclass(frozen=True)
class Request:
    """A part of a frame that is worth an object detector's time."""

    area: Box
    frame: int
    reason: Literal["alarm", "new", "merged"]
    id: int
    """The static object for an alarm, and otherwise the track."""
    subject: Box


@dataclass(frozen=True)
class Setting:
    """A keyword argument of `Detector`."""

    key: str
    default: str
    live: bool
    """Whether `Detector.configure` can change it."""
    doc: str
    group: str = ""
    """The heading that it is listed under."""


@dataclass(frozen=True)
class Sighting:
    """A track in one frame."""

    id: int
    box: Box
    label: str | None = None


@dataclass(frozen=True)
class Observation:
    """All that an index or a summary needs to know of a frame."""

    time: float
    foreground: float
    """The share of the frame, from 0 to 1."""
    events: Sequence[Event] = ()
    size: tuple[int, int] = (0, 0)
    """The frame's width and height. Without them, an index takes its places to be unknown."""
    # An index keeps these two more coarsely than it is given them, so they are not compared.
    activity: Sequence[Box] = field(default=(), compare=False)
    """The boxes of the things that are moving."""
    tracks: Sequence[Sighting] = field(default=(), compare=False)


@dataclass(frozen=True)
class Hit:
    """A stretch of time that answers `Index.search`."""

    kind: Literal["activity", "came", "went", "crossing"]
    start: float
    end: float
    utc: float | None
    """`start` in seconds since 1970, if the recording's true time is known."""
    id: int
    """The object that came or went, or the track that crossed. Zero for activity."""
    box: Box
    label: str | None
    direction: Literal["left_to_right", "right_to_left"] | None


@dataclass(frozen=True)
class Shot:
    """A frame that a summary keeps."""

    frame: int
    position: int
    """The summary's frame at which it appears. It stays until the next shot's."""
    speed: float


@dataclass(frozen=True, eq=False)
class Schedule:
    """The shots of a summary, as three arrays of one length."""

    frames: NDArray[np.int64]
    positions: NDArray[np.int64]
    speeds: NDArray[np.float64]
    length: float
    frame_rate: float


@dataclass(frozen=True)
class Source:
    """One of the recordings that an index covers."""

    name: str
    width: int
    height: int
    frame_rate: float
    fingerprint: str
    first_frame: int
    started: float | None = None
    """Its start in seconds since 1970, if that is known."""
    utc_offset: int = 0
    """The seconds by which clocks at the camera were then ahead of UTC."""
