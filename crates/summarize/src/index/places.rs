//! Where things happened: the cells that held movement in each second, and points along tracks.

use super::bits::{BitReader, BitWriter};
use super::wire::{self, Record};
use super::{Cells, Index};
use crate::{Observation, Sighting};
use alloc::vec::Vec;
use core::mem::take;
use stillwatch_event::Label;
use stillwatch_frame::{MAX_SIDE, Rect, Size};

/// Places are kept at this many nanoseconds apart.
const INTERVAL: u64 = 1_000_000_000;
/// In an index with more kinds of label than this, later tracks have none.
const MAX_LABELS: usize = 4096;

/// Where something moved within one second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// The first frame in which anything moved.
    pub first_frame: u64,
    /// The last one.
    pub last_frame: u64,
    /// The cells that any moving thing's box touched.
    pub cells: Cells,
}

/// A track in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TrackPoint {
    pub id: u64,
    pub frame: u64,
    pub bounds: Rect,
    /// Its place in a list of labels, from 1. Zero is no label.
    label: usize,
}

/// The number of `label` in `labels`, to which it is added if it is new.
fn number_of(label: Option<Label>, labels: &mut Vec<Label>) -> usize {
    let Some(label) = label else { return 0 };
    1 + labels.iter().position(|&known| known == label).unwrap_or_else(|| {
        labels.push(label);
        labels.len() - 1
    })
}

/// A track that was in the last frame.
#[derive(Debug)]
struct Followed {
    sighting: Sighting,
    frame: u64,
    /// The frame and time of its last point.
    kept: (u64, u64),
}

/// Thins each frame's places out to those that an index keeps.
#[derive(Debug, Default)]
pub(super) struct PlaceWriter {
    frames: u64,
    /// The second that is being gathered, and what has moved in it.
    open: Option<(u64, Activity)>,
    followed: Vec<Followed>,
    activity: Vec<Activity>,
    points: Vec<TrackPoint>,
    labels: Vec<Label>,
}

impl PlaceWriter {
    /// Takes the next frame, which has this `size` and is at `time` nanoseconds.
    pub fn push(&mut self, observation: &Observation, size: Size, time: u64) {
        let (frame, second) = (self.frames, time / INTERVAL);
        self.frames += 1;
        self.activity.extend(self.open.take_if(|open| open.0 != second).map(|open| open.1));
        let moved = observation.activity.iter().map(|&bounds| Cells::under(bounds, size));
        for cells in moved.filter(|cells| !cells.is_empty()) {
            let new = Activity { first_frame: frame, last_frame: frame, cells };
            let (_, open) = self.open.get_or_insert((second, new));
            open.last_frame = frame;
            open.cells.add(&cells);
        }

        let mut earlier = take(&mut self.followed);
        for sighting in &observation.tracks {
            let known = earlier.iter().position(|it| it.sighting.id == sighting.id);
            let kept = known.map(|place| earlier.swap_remove(place).kept);
            let kept = kept.filter(|kept| time - kept.1 < INTERVAL).unwrap_or_else(|| {
                self.keep(sighting, frame);
                (frame, time)
            });
            self.followed.push(Followed { sighting: *sighting, frame, kept });
        }
        self.end_tracks(earlier);
    }

    fn keep(&mut self, sighting: &Sighting, frame: u64) {
        let label = number_of(sighting.label, &mut self.labels);
        let bounds = sighting.bounds.intersection(Size::new(MAX_SIDE, MAX_SIDE).rect());
        self.points.push(TrackPoint { id: sighting.id, frame, bounds, label });
    }

    /// Keeps where each of these was last seen.
    fn end_tracks(&mut self, tracks: Vec<Followed>) {
        for track in tracks.iter().filter(|track| track.kept.0 != track.frame) {
            self.keep(&track.sighting, track.frame);
        }
    }

    /// Ends the second and the tracks that are going on.
    pub fn close(&mut self) {
        self.activity.extend(self.open.take().map(|open| open.1));
        let tracks = take(&mut self.followed);
        self.end_tracks(tracks);
    }

    /// Moves what is ready into `record`, where frames are counted back from the last so far.
    pub fn drain_into(&mut self, record: &mut Record) {
        let ago = |frame: u64| self.frames - 1 - frame;
        if !self.activity.is_empty() {
            let (activity, mut bits) = (take(&mut self.activity), BitWriter::default());
            bits.number(activity.len() as u64, 0);
            bits.series(&Vec::from_iter(activity.iter().map(|it| ago(it.last_frame))));
            bits.series(&Vec::from_iter(activity.iter().map(|it| it.last_frame - it.first_frame)));
            activity.iter().for_each(|it| it.cells.write(&mut bits));
            record.activity = bits.finish();
        }
        if !self.points.is_empty() {
            let (mut points, mut bits) = (take(&mut self.points), BitWriter::default());
            points.sort_by_key(|point| point.id);
            let row = |point: &TrackPoint| {
                let Rect { x, y, width, height } = point.bounds;
                let [x, y, width, height] = [x, y, width, height].map(|it| it as u64);
                [point.id, ago(point.frame), x, y, width, height, point.label as u64]
            };
            bits.number(points.len() as u64, 0);
            for column in 0..7 {
                bits.series(&Vec::from_iter(points.iter().map(|point| row(point)[column])));
            }
            record.tracks = bits.finish();
            record.labels.extend(self.labels.drain(..).map(|label| label.name().into()));
        }
    }
}

/// The places of a whole index.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Places {
    /// Each size of frame, after the frame that it starts with.
    sizes: Vec<(u64, Size)>,
    activity: Vec<Activity>,
    /// In the order of their frames, once the index has been read.
    pub points: Vec<TrackPoint>,
    labels: Vec<Label>,
}

impl Places {
    /// Adds the places of a record whose frames are from `first` to just before `end`. Returns
    /// `None` if it breaks a rule of the format.
    pub(super) fn add(&mut self, record: &Record, first: u64, end: u64) -> Option<()> {
        let side = |pixels: u64| (pixels <= MAX_SIDE as u64).then_some(pixels as usize);
        let frame = |ago: u64| end.checked_sub(1)?.checked_sub(ago);
        if let Some(wire::Size { width, height }) = record.size {
            self.sizes.push((first, Size::new(side(width.into())?, side(height.into())?)));
        }
        if !record.activity.is_empty() {
            let mut bits = BitReader::new(&record.activity);
            let count = bits.number(0)?;
            for (ago, length) in bits.series(count)?.into_iter().zip(bits.series(count)?) {
                let (last_frame, cells) = (frame(ago)?, Cells::read(&mut bits)?);
                let first_frame = last_frame.checked_sub(length)?;
                self.activity.last().is_none_or(|it| it.last_frame < first_frame).then_some(())?;
                self.activity.push(Activity { first_frame, last_frame, cells });
            }
        }
        if !record.tracks.is_empty() {
            let labels = record.labels.iter().map(|text| Label::new(text).ok());
            let labels = Vec::from_iter([None].into_iter().chain(labels));
            // Each label is looked for among the others, so their number is bounded.
            let mut number = |label| {
                (self.labels.len() < MAX_LABELS).then(|| number_of(label, &mut self.labels))
            };
            let labels = Vec::from_iter(labels.into_iter().map(|label| number(label).unwrap_or(0)));
            let mut bits = BitReader::new(&record.tracks);
            let count = bits.number(0)?;
            let columns: Vec<_> = (0..7).map(|_| bits.series(count)).collect::<Option<_>>()?;
            let rows = (0..count as usize).map(|row| core::array::from_fn(|it| columns[it][row]));
            for [id, ago, x, y, width, height, label] in rows {
                let bounds = Rect::new(side(x)?, side(y)?, side(width)?, side(height)?);
                let label = *labels.get(usize::try_from(label).ok()?)?;
                self.points.push(TrackPoint { id, frame: frame(ago)?, bounds, label });
            }
        }
        Some(())
    }

    pub(super) fn finish(&mut self) {
        self.points.sort_by_key(|point| (point.frame, point.id));
    }

    pub fn label(&self, point: &TrackPoint) -> Option<Label> {
        Some(self.labels[point.label.checked_sub(1)?])
    }
}

impl Index {
    /// Where things moved, in order, for each second in which any did.
    pub fn activity(&self) -> &[Activity] {
        &self.places.activity
    }

    /// What moved in the second of `frame`, if the frame is within that movement.
    pub fn activity_at(&self, frame: u64) -> Option<&Activity> {
        let later = self.activity().partition_point(|it| it.last_frame < frame);
        self.activity().get(later).filter(|it| it.first_frame <= frame)
    }

    /// The size of `frame`, if the index holds places there. Those of version 1 hold none.
    pub fn size_at(&self, frame: u64) -> Option<Size> {
        let sizes = &self.places.sizes;
        let (_, size) = sizes[..sizes.partition_point(|it| it.0 <= frame)].last()?;
        Some(*size).filter(|size| size.area() > 0)
    }

    /// Whether it holds any track.
    pub fn has_tracks(&self) -> bool {
        !self.places.points.is_empty()
    }

    pub(super) fn add_places(&self, frame: u64, observation: &mut Observation) {
        observation.size = self.size_at(frame).unwrap_or_default();
        if let Some(activity) = self.activity_at(frame) {
            observation.activity.extend(activity.cells.boxes(observation.size));
        }
        let points = &self.places.points;
        let later = &points[points.partition_point(|point| point.frame < frame)..];
        for point in later.iter().take_while(|point| point.frame == frame) {
            let label = self.places.label(point);
            observation.tracks.push(Sighting { id: point.id, bounds: point.bounds, label });
        }
    }
}
