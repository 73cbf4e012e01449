//! Objects as plain records, which is how they pass from one algorithm to the next in a snapshot.

use crate::classifier::Evidence;
use crate::look::Look;
use crate::owner::Owner;
use crate::parameters::SURE;
use crate::patches::BOLD_SHARE;
use crate::{Alarm, MAX_OBJECTS, Moment, Region, Settings, State, StaticObjects};
use alloc::{string::String, vec::Vec};
use core::time::Duration;
use stillwatch_event::Label;
use stillwatch_frame::{Picture, Rect};
use stillwatch_region::{Views, contrast};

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
    pub fn export(&self, now: Moment, settings: &Settings) -> Records {
        let size = self.feedback.owned.size();
        let record = |object: &Region| {
            let (extent, usual, mut pixels) =
                (object.extent.intersection(size.rect()), object.look.colour(), Vec::new());
            for y in extent.rows().filter(|_| object.is_object()) {
                for x in extent.columns().filter(|&x| self.feedback.owned.get(x, y)) {
                    pixels.push((
                        x as u16,
                        y as u16,
                        self.rest.claimed_colour(x, y).unwrap_or(usual),
                    ));
                }
            }
            Record {
                id: object.id,
                alarm: object.alarm.map(|alarm| alarm.bounds),
                dismissed: object.dismissed,
                bounds: object.bounds,
                pixels,
                since: object.since.stream,
                rested: now.since(object.since),
                unattended: now.since(object.attended),
                zone: object.alarm.and_then(|alarm| alarm.zone),
                owner: None,
                label: object.label.map(|label| label.name().into()),
                confidence: Some(object.confidence(settings).get()),
                owner_left: object.owner_left(),
            }
        };
        Records {
            objects: self
                .regions
                .iter()
                .filter(|region| region.state != State::Candidate)
                .map(record)
                .collect(),
            last_id: self.last_id,
            trusted: self.confidence.unproven.count() < size.area().div_ceil(UNPROVEN_PART),
        }
    }

    /// Goes on from `records`, in a stage that has no objects. Their pixels and boxes lie within
    /// `background`, which shows the scene behind them.
    pub fn import(
        &mut self,
        records: &Records,
        now: Moment,
        background: &Picture,
        settings: &Settings,
    ) {
        self.skip_ids(records.last_id);
        self.confidence.reset(records.trusted);
        let mut picture = background.clone();
        for record in records.objects.iter().take(MAX_OBJECTS) {
            let (mut extent, mut contrasts) = (record.bounds, Vec::new());
            for &(x, y, colour) in &record.pixels {
                let (x, y) = (usize::from(x), usize::from(y));
                picture.set_pixel(x, y, colour);
                self.rest.claim(x, y, colour);
                self.feedback.owned.fill_run(y, x..x + 1, true);
                extent = extent.union(Rect::new(x, y, 1, 1));
                contrasts.push(contrast(colour, background.pixel(x, y)));
            }
            let (area, owned) = (contrasts.len(), &self.feedback.owned);
            let usual = if area == 0 { 0 } else { *contrasts.select_nth_unstable(area * 3 / 4).1 };
            let views = Views { picture: &picture, background, mask: owned };
            let attended = now.before(record.unattended);
            let mut object = Region {
                id: record.id,
                bounds: record.bounds,
                area,
                since: Moment { watched: now.before(record.rested).watched, stream: record.since },
                attended: Moment {
                    stream: record.owner_left.unwrap_or(attended.stream),
                    ..attended
                },
                alarm: record.alarm.map(|bounds| Alarm {
                    bounds,
                    zone: record.zone,
                    ..Alarm::default()
                }),
                label: record.label.as_deref().and_then(|label| Label::new(label).ok()),
                extent,
                seen: now,
                occupied: now,
                whole: now,
                evidence: Evidence {
                    present: 2.0 * SURE,
                    light: -2.0 * SURE,
                    scenery: -2.0 * SURE,
                    ..Evidence::default()
                },
                owner: record.owner_left.map(|_| Owner::default()),
                dismissed: record.dismissed,
                stored_confidence: record.confidence,
                seeks_owner: record.unattended < record.rested && record.owner_left.is_none(),
                ..Region::default()
            };
            object.state = if area == 0 { State::Gone } else { object.present_state() };
            object.set_look(
                Look::take(
                    views,
                    owned,
                    record.bounds,
                    settings.reach,
                    (BOLD_SHARE * usual as f32) as u32,
                ),
                now,
            );
            self.regions.push(object);
        }
        self.feedback.held.copy_from(&self.feedback.owned);
    }
}
