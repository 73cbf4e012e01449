//! Pictures that show what an alarm is about, for hosts that keep no frames.
//!
//! An alarm comes long after the moment that matters. So a few reduced frames are kept at all times,
//! and those that show a waiting object's arrival are pinned until its alarm.

mod choice;
mod history;

use crate::{Detector, Error, Event, EventKind, Frame, Layout, PixelFormat, Range, Rect, Size};
use alloc::vec::Vec;
use choice::{AROUND, Choice};
use core::time::Duration;
use history::{FRAMES, History, Still};
use stillwatch_compute::Memory;
use stillwatch_frame::{MAX_SCALE, export};

/// The time between kept frames.
const PERIOD: Duration = Duration::from_millis(400);
/// The most waiting objects whose frames are pinned. Each takes two, and half stay free.
const MAX_PINNED: usize = FRAMES / 4;
/// The most events of one frame that get crops.
const MAX_REPORTED: usize = 64;

/// What a [`Crop`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CropKind {
    /// The place before the object was left or taken, with nobody in front of it if possible.
    Before,
    /// Whoever left or took the object. If nobody was seen, the place at that moment.
    Person,
    /// The place in the event's own frame.
    Alarm,
}

impl CropKind {
    /// `before`, `person` or `alarm`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::Person => "person",
            Self::Alarm => "alarm",
        }
    }
}

/// A part of a kept frame. All crops of an event show the same part.
#[derive(Clone, Copy, Debug)]
pub struct Crop<'a> {
    /// What it shows.
    pub kind: CropKind,
    /// Its frame's time.
    pub time: Duration,
    /// The part of the frame, in input pixels.
    pub bounds: Rect,
    still: &'a Still,
    /// The same part, in the kept frame's pixels.
    part: Rect,
}

impl Crop<'_> {
    /// The picture's width and height. They are less than those of `bounds` if frames are reduced.
    pub fn size(&self) -> Size {
        Size::new(self.part.width, self.part.height)
    }

    /// Writes the picture, laid out as for [`Frame::strided`].
    pub fn write(
        &self,
        format: PixelFormat,
        range: Range,
        out: &mut [u8],
        stride: usize,
    ) -> Result<(), Error> {
        let Rect { x: left, y: top, width, height } = self.part;
        let pixel = |x, y| self.still.pixel(left + x, top + y);
        Ok(export(Layout::new(format, width, height), range, out, stride, pixel)?)
    }
}

/// Keeps what it takes to show each `abandoned`, `cleared` and `removed` event in three pictures.
///
/// ```
/// use stillwatch::{Config, CropKind, CropStore, Detector, PixelFormat, Range, Size};
/// use stillwatch_scene::{Actor, Scene};
///
/// let scene = Scene::new(Size::new(160, 120), 1).with(Actor::bag(16, 14).at(70, 90).during(3.0..60.0));
/// let layout = scene.render(0.0).i420().layout();
/// let mut config = Config::default();
/// config.alarm_after = 5.0;
/// let (mut detector, mut store) = (Detector::new(layout, config)?, CropStore::new(layout, 640)?);
///
/// let mut kinds = Vec::new();
/// for index in 0..100 {
///     let picture = scene.render(f64::from(index) / 10.0).i420();
///     detector.apply(&picture.frame())?;
///     store.observe(&picture.frame(), &detector)?;
///     for crop in detector.events().iter().flat_map(|event| store.crops(event.id)) {
///         let mut rgb = vec![0; crop.size().area() * 3];
///         crop.write(PixelFormat::Rgb, Range::Full, &mut rgb, crop.size().width * 3)?;
///         kinds.push(crop.kind);
///     }
/// }
/// assert_eq!(kinds, [CropKind::Before, CropKind::Person, CropKind::Alarm]);
/// # Ok::<(), stillwatch::Error>(())
/// ```
#[derive(Debug)]
pub struct CropStore {
    layout: Layout,
    longest_side: usize,
    history: History,
    /// Objects that wait for their alarm, by id.
    pinned: Vec<(u64, Choice)>,
    /// The objects of the last frame's events.
    reported: Vec<(u64, Choice)>,
}

impl CropStore {
    /// A store for frames of `layout`, which it reduces by a whole factor until neither side is over
    /// `longest_side`, or as far as it can. All of its memory is taken here: 75 bytes for each pixel
    /// of a reduced frame.
    pub fn new(layout: Layout, longest_side: usize) -> Result<Self, Error> {
        let (layout, memory) = (layout.validate()?, &mut Memory::default());
        let scale = layout.width.max(layout.height).div_ceil(longest_side.max(1)).min(MAX_SCALE);
        Ok(Self {
            layout,
            longest_side,
            history: History::new(memory, layout, scale)?,
            pinned: memory.list(MAX_PINNED)?,
            reported: memory.list(MAX_REPORTED)?,
        })
    }

    /// Takes the frame that `detector` has just analysed. Call it for every frame.
    ///
    /// It allocates only if the detector has restarted with another layout, and then starts afresh.
    pub fn observe(&mut self, frame: &Frame<'_>, detector: &Detector) -> Result<(), Error> {
        if frame.layout() != detector.layout() {
            return Err(Error::LayoutChanged {
                expected: detector.layout(),
                given: frame.layout(),
            });
        }
        if frame.layout() != self.layout {
            *self = Self::new(frame.layout(), self.longest_side)?;
        }
        let Self { history, pinned, reported, .. } = self;
        let (now, size) = (detector.time(), frame.layout().size());
        // Time goes back when the host restores an earlier snapshot.
        if history.stills().last().is_some_and(|last| last.time > now) {
            history.clear();
            pinned.clear();
        }
        let alarms = || detector.events().iter().filter_map(|it| Some((it, Self::moment(it)?)));
        let is_due = history.stills().last().is_none_or(|last| now - last.time >= PERIOD);
        reported.clear();
        if !is_due && alarms().next().is_none() {
            return Ok(());
        }
        history.push(frame, detector, |time| pinned.iter().any(|(_, it)| it.needs(time)))?;

        let choose = |bounds, moment| Choice::new(history.stills(), bounds, moment, size);
        for (event, moment) in alarms().take(MAX_REPORTED) {
            let earlier = pinned.iter().find(|(id, _)| *id == event.id);
            let choice = match earlier.filter(|_| event.kind == EventKind::Abandoned) {
                Some((_, it)) => Choice { subject: it.subject.union(event.bounds), ..*it },
                None => choose(event.bounds, moment),
            };
            reported.push((event.id, choice));
        }
        let waiting = || detector.objects().filter(|object| !object.abandoned);
        pinned.retain(|(id, _)| waiting().any(|object| object.id == *id));
        for object in waiting().filter(|object| object.since + AROUND <= now) {
            if pinned.len() < MAX_PINNED && pinned.iter().all(|(id, _)| *id != object.id) {
                pinned.push((object.id, choose(object.bounds, object.since)));
            }
        }
        Ok(())
    }

    /// When an event's object was left or taken, if the event is one that gets crops.
    pub fn moment(event: &Event) -> Option<Duration> {
        match event.kind {
            EventKind::Abandoned | EventKind::Removed => Some(event.since),
            EventKind::Cleared => Some(event.taken_at.unwrap_or(event.time)),
            _ => None,
        }
    }

    /// The crops for the last frame's event about the object `id`, in the order of [`CropKind`].
    /// There are none for other ids. `Before` is left out if no frame from before has been seen.
    pub fn crops(&self, id: u64) -> impl Iterator<Item = Crop<'_>> {
        let (size, scale) = (self.layout.size(), self.history.scale);
        self.reported.iter().find(|it| it.0 == id).into_iter().flat_map(move |(_, choice)| {
            let view = choice.view(size);
            let part = Rect::spanning(
                view.x / scale..view.right().div_ceil(scale),
                view.y / scale..view.bottom().div_ceil(scale),
            );
            let now = self.history.stills().last().map(|still| still.time);
            [
                (CropKind::Before, choice.before),
                (CropKind::Person, choice.person),
                (CropKind::Alarm, now),
            ]
            .into_iter()
            .filter_map(move |(kind, time)| {
                let (still, bounds) = (self.history.at(time?)?, part.enlarged(scale, size));
                Some(Crop { kind, time: still.time, bounds, still, part })
            })
        })
    }
}
