//! Objects as plain records, which is how they pass from one algorithm to the next in a snapshot.

use super::objects::{MAX_OBJECTS, Object, RESTLESS};
use super::workbench::BOLD_SHARE;
use super::{Moment, StaticObjects};
use crate::outline::contrast;
use alloc::{string::String, vec::Vec};
use core::time::Duration;
use stillwatch_frame::{Picture, Rect};

/// The background is trusted when less than one in this many of its pixels is unproven.
const UNPROVEN_PART: usize = 20;

/// What is worth keeping of an object, whatever finds and follows it. Pixels are the stage's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Its id.
    pub id: u64,
    /// The box in its alarm, if that has been raised.
    pub alarm: Option<Rect>,
    /// Whether the host has dismissed it.
    pub dismissed: bool,
    /// Its box now.
    pub bounds: Rect,
    /// The column, row and colour of each pixel that it owns, in raster order.
    pub pixels: Vec<(u16, u16, [u8; 3])>,
    /// The stream time at which it came to rest.
    pub since: Duration,
    /// The watched time for which it has rested.
    pub rested: Duration,
    /// The watched time that counts towards its alarm.
    pub unattended: Duration,
    /// The zone of its alarm.
    pub zone: Option<usize>,
    /// The track that left it.
    pub owner: Option<u64>,
    /// What it is.
    pub label: Option<String>,
    /// How sure that it is an object, from 0 to 1.
    pub confidence: Option<f32>,
    /// The stream time at which its owner went away.
    pub owner_left: Option<Duration>,
}

/// What is worth keeping of the whole stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records {
    /// The objects, oldest first.
    pub objects: Vec<Record>,
    /// The last id that was given out.
    pub last_id: u64,
    /// Whether the background has been seen for long enough that what leaves it was part of the scene.
    pub trusted: bool,
}

impl StaticObjects {
    /// The records of the last frame, which was taken at `now`.
    pub fn export(&self, now: Moment) -> Records {
        let (layer, size) = (&self.objects.layer, self.owned().size());
        let record = |object: &Object| {
            let (extent, mut pixels) = (object.extent.intersection(size.rect()), Vec::new());
            for y in extent.rows() {
                let owned = extent.columns().filter(|&x| layer.owner(x, y) == Some(object.label));
                owned.for_each(|x| pixels.push((x as u16, y as u16, layer.colour(x, y))));
            }
            Record {
                id: object.id,
                alarm: object.abandoned.then_some(object.reported),
                dismissed: object.dismissed,
                bounds: object.bounds,
                pixels,
                since: object.since.stream,
                rested: now.since(object.since),
                unattended: now.since(object.since),
                zone: object.zone,
                ..Record::default()
            }
        };
        Records {
            objects: self.objects().map(record).collect(),
            last_id: self.last_id(),
            trusted: self.standing.unproven.count() < size.area().div_ceil(UNPROVEN_PART),
        }
    }

    /// Goes on from `records`, in a stage that has no objects. Their pixels and boxes lie within
    /// `background`, which shows the scene behind them.
    pub fn import(&mut self, records: &Records, now: Moment, background: &Picture) {
        self.skip_ids(records.last_id);
        self.standing.reset(records.trusted);
        for (record, label) in records.objects.iter().zip(0..MAX_OBJECTS as u8) {
            let (mut extent, mut contrasts) = (record.bounds, Vec::new());
            for &(x, y, colour) in &record.pixels {
                let (x, y) = (usize::from(x), usize::from(y));
                if self.objects.layer.owner(x, y).is_none() {
                    self.objects.layer.claim(label, core::iter::once((y, x..x + 1)), background);
                    self.objects.layer.appearance_mut().set_pixel(x, y, colour);
                    extent = extent.union(Rect::new(x, y, 1, 1));
                    contrasts.push(contrast(colour, background.pixel(x, y)));
                }
            }
            let area = contrasts.len();
            let usual = if area == 0 { 0 } else { *contrasts.select_nth_unstable(area * 3 / 4).1 };
            self.objects.list.push(Object {
                id: record.id,
                bounds: record.bounds,
                area,
                since: Moment { watched: now.before(record.rested).watched, stream: record.since },
                abandoned: record.alarm.is_some(),
                zone: record.zone,
                label,
                reported: record.alarm.unwrap_or_default(),
                extent,
                bold: (BOLD_SHARE * usual as f32) as i16,
                last_present: now,
                last_whole: now,
                stirring: [RESTLESS; 2],
                dismissed: record.dismissed,
            });
        }
    }
}
