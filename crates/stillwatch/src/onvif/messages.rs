//! A detector's state and events, under the topics of ONVIF's Analytics and Imaging specifications.

use super::objects::{class, static_id, track_id};
use super::xml::date_time;
use crate::rules::{LineRule, Phase, ZoneRule};
use crate::{Detector, Direction, EventKind, SceneCause, StaticModel};
use alloc::{format, string::String, string::ToString, vec, vec::Vec};
use core::time::Duration;

/// The rule's name where no zone gives one.
const WHOLE_FRAME: &str = "frame";

/// What a message is about. The topics differ in how they name their source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Video,
    Rule(String),
    Region(String),
    Cells(&'static str),
}

#[derive(Clone, Debug)]
pub struct Message {
    pub topic: &'static str,
    pub source: Source,
    pub data: Vec<(&'static str, String)>,
    /// Told with the data, but no reason to tell them again.
    pub since: Option<String>,
}

impl Message {
    fn new(topic: &'static str, source: Source, name: &'static str, value: impl ToString) -> Self {
        Self { topic, source, data: vec![(name, value.to_string())], since: None }
    }

    fn rule(topic: &'static str, rule: &str, name: &'static str, value: impl ToString) -> Self {
        Self::new(topic, Source::Rule(rule.into()), name, value)
    }

    pub fn is_same_property(&self, other: &Self) -> bool {
        self.topic == other.topic && self.source == other.source
    }
}

/// An `ObjectId` list.
fn list(ids: impl Iterator<Item = u64>) -> String {
    ids.map(|id| id.to_string()).collect::<Vec<_>>().join(" ")
}

/// `Count` is an `xs:int`.
fn count(count: u64) -> u64 {
    count.min(i32::MAX as u64)
}

pub fn signal_loss(lost: bool) -> Message {
    Message::new("VideoSource/SignalLoss", Source::Video, "State", lost)
}

/// The only messages that are no property.
pub fn crossings(detector: &Detector) -> impl Iterator<Item = Message> {
    detector.events().iter().filter_map(|event| {
        let (line, track) = (&detector.lines()[event.line?].name, track_id(event.track?));
        let mut message = Message::rule("RuleEngine/LineDetector/Crossed", line, "ObjectId", track);
        message.data.extend(event.label.map(|label| ("ClassTypes", class(label))));
        Some(message)
    })
}

/// Every property, but for the loss of signal.
pub fn properties(detector: &Detector, utc: Duration) -> Vec<Message> {
    let mut all = Vec::from(tampering(detector));
    let zones = || detector.zones().iter().enumerate().filter(|(_, zone)| !zone.ignore);
    if detector.config().motion {
        let (topic, cells) = ("RuleEngine/CellMotionDetector/Motion", Source::Cells(WHOLE_FRAME));
        all.push(Message::new(topic, cells, "IsMotion", detector.in_motion(None)));
        all.extend(zones().map(|(place, zone)| {
            let (source, state) =
                (Source::Region(zone.name.clone()), detector.in_motion(Some(place)));
            Message::new("RuleEngine/MotionRegionDetector/Motion", source, "State", state)
        }));
    }
    if detector.config().static_model != StaticModel::Off {
        let whole = zones().next().is_none().then_some((None, WHOLE_FRAME));
        for (place, rule) in zones().map(|(place, zone)| (Some(place), &*zone.name)).chain(whole) {
            all.extend(alarms(detector, place, rule));
        }
    }
    if let Some(rules) = &detector.zoning.rules {
        for (line, rule) in detector.lines().iter().zip(&rules.lines) {
            all.extend(counters(&line.name, rule));
        }
        for (place, zone) in zones() {
            all.extend(occupants(&zone.name, &rules.zones[place]));
            if zone.loiter_after > 0.0 {
                all.push(loiterers(&zone.name, &rules.zones[place], detector.time(), utc));
            }
        }
    }
    all
}

/// These are true for the one frame that reports the change. A new light is no tampering.
fn tampering(detector: &Detector) -> [Message; 2] {
    let changes = || detector.events().iter().filter(|event| event.kind == EventKind::SceneChange);
    let has = |causes: &[Option<SceneCause>]| changes().any(|event| causes.contains(&event.cause));
    let changed = has(&[None, Some(SceneCause::Moved), Some(SceneCause::Covered)]);
    [
        ("VideoSource/GlobalSceneChange/AnalyticsService", changed),
        ("VideoSource/ImageTooBlurry/AnalyticsService", has(&[Some(SceneCause::Defocused)])),
    ]
    .map(|(topic, state)| Message::new(topic, Source::Video, "State", state))
}

fn alarms(detector: &Detector, zone: Option<usize>, rule: &str) -> [Message; 2] {
    let abandoned = detector.objects().filter(|object| object.abandoned && object.zone == zone);
    let events = detector.events().iter();
    let removed = events.filter(|event| event.kind == EventKind::Removed && event.zone == zone);
    [
        ("RuleEngine/ObjectAbandoned", list(abandoned.map(|object| static_id(object.id)))),
        ("RuleEngine/ObjectRemoved", list(removed.map(|event| static_id(event.id)))),
    ]
    .map(|(topic, ids)| Message::rule(topic, rule, "ObjectId", ids))
}

fn counters(line: &str, LineRule { counts, .. }: &LineRule) -> [Message; 2] {
    [(Direction::LeftToRight, counts.left_to_right), (Direction::RightToLeft, counts.right_to_left)]
        .map(|(direction, crossings)| {
            let rule = format!("{line}/{direction}");
            Message::rule("RuleEngine/CountAggregation/Counter", &rule, "Count", count(crossings))
        })
}

fn occupants(zone: &str, rule: &ZoneRule) -> [Message; 2] {
    let occupancy = rule.counts().occupancy;
    let stays = rule.stays.iter().filter(|stay| stay.phase != Phase::Arriving);
    let mut inside =
        Message::rule("RuleEngine/FieldDetector/ObjectsInside", zone, "IsInside", occupancy > 0);
    inside.data.push(("ObjectId", list(stays.map(|stay| track_id(stay.track)))));
    [
        inside,
        Message::rule("RuleEngine/CountAggregation/OccupancyCounter", zone, "Count", occupancy),
    ]
}

/// `Since` is the start of the longest of their stays, or the present if there is none.
fn loiterers(zone: &str, rule: &ZoneRule, now: Duration, utc: Duration) -> Message {
    let stays = || rule.stays.iter().filter(|stay| stay.phase == Phase::Loitering);
    let longest = stays().map(|stay| now.saturating_sub(stay.since)).max().unwrap_or_default();
    let ids = list(stays().map(|stay| track_id(stay.track)));
    Message {
        since: date_time(utc.saturating_sub(longest)).ok(),
        ..Message::rule("RuleEngine/LoiteringDetector/ObjectIsLoitering", zone, "ObjectId", ids)
    }
}
