//! What an analysis found in each frame, kept so that it need not be done again.

mod bits;
#[cfg(feature = "search")]
mod cells;
mod event;
mod frames;
#[cfg(feature = "search")]
mod places;
mod wire;
mod writer;

#[cfg(feature = "search")]
pub(crate) use places::TrackPoint;
pub use wire::{INDEX_MAGIC, INDEX_VERSION};
pub use writer::IndexWriter;
#[cfg(feature = "search")]
pub use {cells::Cells, places::Activity};

use crate::{Error, Event, Observation};
use alloc::{string::String, vec::Vec};
use core::time::Duration;
use prost::Message;
use stillwatch_frame::{MAX_SIDE, Size};

/// One of the recordings that an index covers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// What people call it.
    pub name: String,
    /// Any text by which the host can tell it from other recordings.
    pub fingerprint: String,
    /// The size of its first frame.
    pub size: Size,
    /// Its nominal frames a second.
    pub frame_rate: f64,
    /// The number in the index of its first frame. A writer ignores this.
    pub first_frame: u64,
    /// When its first frame was recorded, as the time since 1970 in UTC, if that is known.
    pub started: Option<Duration>,
    /// The seconds by which clocks at the camera were then ahead of UTC.
    pub utc_offset: i32,
}

impl Source {
    /// A recording with no fingerprint.
    pub fn new(name: impl Into<String>, size: Size, frame_rate: f64) -> Self {
        Self { name: name.into(), size, frame_rate, ..Self::default() }
    }
}

/// Each frame's time and foreground share, the events, and where things moved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Index {
    settings: Vec<(String, String)>,
    sources: Vec<Source>,
    /// In nanoseconds, in order.
    times: Vec<u64>,
    foreground: Vec<f32>,
    events: Vec<Event>,
    #[cfg(feature = "search")]
    pub(crate) places: places::Places,
    is_complete: bool,
}

impl Index {
    /// Reads what an [`IndexWriter`] wrote, as far as it is whole.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let (mut index, mut rest) = (Self::default(), wire::after_signature(bytes)?);
        while let Some((body, after)) = wire::split_record(rest).filter(|_| !index.is_complete) {
            let added = wire::Record::decode(body).ok().and_then(|record| index.add(record));
            added.ok_or(Error::Malformed(bytes.len() - rest.len()))?;
            rest = after;
        }
        #[cfg(feature = "search")]
        index.places.finish();
        Ok(index)
    }

    /// Returns `None` if `record` breaks a rule of the format.
    fn add(&mut self, mut record: wire::Record) -> Option<()> {
        frames::unpack(&mut record)?;
        #[cfg(feature = "search")]
        self.places.add(&record, self.frames(), self.frames() + record.steps.len() as u64)?;
        let side = |pixels: u32| Some(pixels as usize).filter(|&pixels| pixels <= MAX_SIDE);
        self.settings.extend(record.settings.into_iter().map(|it| (it.key, it.value)));
        if let Some(source) = record.source {
            self.sources.push(Source {
                name: source.name,
                fingerprint: source.fingerprint,
                size: Size::new(side(source.width)?, side(source.height)?),
                frame_rate: source.frame_rate,
                first_frame: self.frames(),
                started: source.started.map(Duration::from_nanos),
                utc_offset: source.utc_offset,
            });
        }

        let are_shares = record.foreground.iter().all(|share| (0.0..=1.0).contains(share));
        (are_shares && record.foreground.len() == record.steps.len()).then_some(())?;
        self.foreground.extend(record.foreground);
        let mut time = self.times.last().copied().unwrap_or(0);
        for step in record.steps {
            time = time.checked_add(step)?;
            self.times.push(time);
        }

        for event in record.events {
            let frame = self.frames().checked_sub(1)?;
            self.events.push(event::decode(event, frame, Duration::from_nanos(time))?);
        }
        self.is_complete = record.is_last;
        Some(())
    }

    /// Whether the analysis was finished and all of it was read. If not, the frames before the
    /// crash or the damage are here.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The analysis's settings, as keys and values.
    pub fn settings(&self) -> &[(String, String)] {
        &self.settings
    }

    /// The recordings, in order.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The number of frames.
    pub fn frames(&self) -> u64 {
        self.times.len() as u64
    }

    /// The time of `frame`, if there is one.
    pub fn time(&self, frame: u64) -> Option<Duration> {
        self.times.get(usize::try_from(frame).ok()?).copied().map(Duration::from_nanos)
    }

    /// The time of the last frame.
    pub fn duration(&self) -> Duration {
        self.times.last().copied().map(Duration::from_nanos).unwrap_or_default()
    }

    /// The first frame at or after `time`, or the number of frames if all are earlier.
    pub fn frame_at(&self, time: Duration) -> u64 {
        self.times.partition_point(|&it| u128::from(it) < time.as_nanos()) as u64
    }

    /// The foreground share of each frame.
    pub fn foreground(&self) -> &[f32] {
        &self.foreground
    }

    /// The events, in the order in which they were reported.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The number of the recording that `time` lies in or follows, and the time from its start.
    pub fn locate(&self, time: Duration) -> Option<(usize, Duration)> {
        let start = |source: &Source| self.time(source.first_frame).unwrap_or(Duration::MAX);
        let number = self.sources.partition_point(|it| start(it) <= time).checked_sub(1)?;
        Some((number, time - start(&self.sources[number])))
    }

    /// The wall clock at `time`, as the time since 1970 in UTC, if its recording's start is known.
    pub fn utc(&self, time: Duration) -> Option<Duration> {
        let (number, within) = self.locate(time)?;
        self.sources[number].started?.checked_add(within)
    }

    /// One frame as the writer was given it, if there is one. Its places are coarser: activity is
    /// that of its second, by cell, and a track is there only about once a second.
    pub fn observation(&self, frame: u64) -> Option<Observation> {
        #[cfg_attr(not(feature = "search"), expect(unused_mut))]
        let mut observation = self.without_places(frame)?;
        #[cfg(feature = "search")]
        self.add_places(frame, &mut observation);
        Some(observation)
    }

    /// The frames without their places, which the usual cues do not need.
    pub(crate) fn plain_observations(&self) -> impl Iterator<Item = Observation> + '_ {
        (0..).map_while(|frame| self.without_places(frame))
    }

    fn without_places(&self, frame: u64) -> Option<Observation> {
        let mut observation = Observation::new(self.time(frame)?, self.foreground[frame as usize]);
        let later = &self.events[self.events.partition_point(|event| event.frame < frame)..];
        observation.events.extend(later.iter().take_while(|event| event.frame == frame).cloned());
        Some(observation)
    }

    /// Each frame's [observation](Self::observation).
    pub fn observations(&self) -> impl Iterator<Item = Observation> + '_ {
        (0..).map_while(|frame| self.observation(frame))
    }
}
