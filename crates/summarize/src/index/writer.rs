//! From observations to the bytes of an index.

use super::event::encode;
use super::frames;
use super::wire::{self, Record, nanoseconds};
use crate::{Observation, Source};
use alloc::vec::Vec;
use core::mem::take;
use stillwatch_frame::{MAX_SIDE, Size};

/// A record closes at either of these, or at an event, so that a crash loses little.
const RECORD_FRAMES: usize = 1024;
const RECORD_NANOSECONDS: u64 = 5_000_000_000;

/// Makes the bytes of an index as the frames go by. The host appends them to a file.
///
/// ```
/// use std::time::Duration;
/// use stillwatch_summarize::{Index, IndexWriter, Observation};
///
/// let (mut writer, mut file) = (IndexWriter::new([("alarm_after", "30")]), Vec::new());
/// for second in 0..60 {
///     writer.push(&Observation::new(Duration::from_secs(second), 0.1));
///     file.extend(writer.take());
/// }
/// // Had the host crashed here, it would have lost less than five seconds.
/// assert_eq!(Index::parse(&file)?.frames(), 56);
/// file.extend(writer.finish());
/// assert!(Index::parse(&file)?.is_complete());
/// # Ok::<(), stillwatch_summarize::Error>(())
/// ```
#[derive(Debug)]
pub struct IndexWriter {
    ready: Vec<u8>,
    open: Record,
    /// In nanoseconds: the last frame's time, and what that was when the last record closed.
    latest: u64,
    closed_at: u64,
    /// That of the last frame.
    size: Size,
    #[cfg(feature = "search")]
    places: super::places::PlaceWriter,
}

impl IndexWriter {
    /// Starts an index that notes the analysis's settings, such as `Config::entries` gives.
    pub fn new(settings: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let settings = settings.into_iter().map(|(key, value)| wire::Setting {
            key: key.as_ref().into(),
            value: value.as_ref().into(),
        });
        let open = Record { settings: settings.collect(), ..Record::default() };
        let mut writer = Self {
            ready: wire::signature(),
            open,
            latest: 0,
            closed_at: 0,
            size: Size::default(),
            #[cfg(feature = "search")]
            places: Default::default(),
        };
        writer.flush();
        writer
    }

    /// Notes that the next frames are of `source`. Their times go on from those before.
    pub fn begin_source(&mut self, source: &Source) {
        self.flush();
        self.open.source = Some(wire::Source {
            name: source.name.clone(),
            fingerprint: source.fingerprint.clone(),
            width: side(source.size.width),
            height: side(source.size.height),
            frame_rate: source.frame_rate,
            started: source.started.map(nanoseconds),
            utc_offset: source.utc_offset,
        });
        self.flush();
    }

    /// Adds the next frame.
    pub fn push(&mut self, observation: &Observation) {
        let [width, height] = [observation.size.width, observation.size.height].map(side);
        let size = Size::new(width as usize, height as usize);
        if size != self.size {
            self.flush();
            self.size = size;
            #[cfg(feature = "search")]
            self.open.size.replace(wire::Size { width, height });
        }
        let step = nanoseconds(observation.time).saturating_sub(self.latest);
        self.latest += step;
        self.open.steps.push(step);
        self.open.foreground.push(observation.share());
        self.open.events.extend(observation.events.iter().map(encode));
        #[cfg(feature = "search")]
        self.places.push(observation, size, self.latest);
        if !observation.events.is_empty()
            || self.open.steps.len() >= RECORD_FRAMES
            || self.latest - self.closed_at >= RECORD_NANOSECONDS
        {
            self.flush();
        }
    }

    /// Makes every frame so far ready to be [taken](Self::take). Its places follow within a second.
    pub fn flush(&mut self) {
        let mut record = take(&mut self.open);
        frames::pack(&mut record, self.size.area() as u64);
        #[cfg(feature = "search")]
        self.places.drain_into(&mut record);
        if prost::Message::encoded_len(&record) > 0 {
            wire::append(&record, &mut self.ready);
        }
        self.closed_at = self.latest;
    }

    /// The bytes that are ready and have not been taken yet. After most frames there are none.
    pub fn take(&mut self) -> Vec<u8> {
        take(&mut self.ready)
    }

    /// The remaining bytes, which mark the index as [complete](crate::Index::is_complete).
    pub fn finish(mut self) -> Vec<u8> {
        self.open.is_last = true;
        #[cfg(feature = "search")]
        self.places.close();
        self.flush();
        self.ready
    }
}

fn side(pixels: usize) -> u32 {
    pixels.min(MAX_SIDE) as u32
}
