//! Events in pairs: an object's stay or a motion is one thing with a start and an end.

use std::collections::HashMap;
use std::time::Duration;
use stillwatch::SceneCause;
use stillwatch::summarize::{Event, Index, Pace};

/// The kinds that start something, each with the kind that ends it.
const PAIRS: [(&str, &str); 4] = [
    ("abandoned", "cleared"),
    ("motion_start", "motion_end"),
    ("entered", "exited"),
    ("signal_lost", "signal_restored"),
];

/// What an event shares with the other one of its pair, and with no other that is going on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// The kind that starts it.
    pub opened_by: &'static str,
    /// The kind that ends it.
    pub closed_by: &'static str,
    id: u64,
    zone: Option<String>,
}

impl Subject {
    /// That of `event`, if it starts or ends something.
    pub fn of(event: &Event) -> Option<Self> {
        let is_its = |pair: &(&str, &str)| event.kind == pair.0 || event.kind == pair.1;
        let (opened_by, closed_by) = PAIRS.into_iter().find(is_its)?;
        let (id, zone) = match opened_by {
            "abandoned" => (event.id, None),
            _ => (event.track.unwrap_or(0), event.zone.clone()),
        };
        Some(Self { opened_by, closed_by, id, zone })
    }
}

/// An event, with the one that ends it if there is one.
#[derive(Clone, Copy)]
pub struct Episode<'a> {
    pub first: &'a Event,
    pub last: Option<&'a Event>,
    pub end: Duration,
}

impl<'a> Episode<'a> {
    pub fn start(&self) -> Duration {
        self.first.moment()
    }

    /// Whether it was still going on when the index ended, or the view changed.
    pub fn is_open(&self) -> bool {
        self.last.is_none()
            && Subject::of(self.first).is_some_and(|it| self.first.kind == it.opened_by)
    }

    /// Whether it is of a kind that the summary slows for.
    pub fn is_chosen(&self, pace: &Pace) -> bool {
        self.last.into_iter().chain([self.first]).any(|event| pace.counts(event))
    }

    /// The event of its object being picked up, if it was.
    pub fn taking(&self) -> Option<&'a Event> {
        Some(self.last.unwrap_or(self.first)).filter(|event| event.is_taking())
    }
}

/// The episodes that are going on at any time that `pace` covers, in the order of their starts.
pub fn episodes<'a>(index: &'a Index, pace: &Pace) -> Vec<Episode<'a>> {
    let (mut episodes, mut open) = (Vec::<Episode<'a>>::new(), HashMap::<_, usize>::new());
    for event in index.events() {
        let mut end = event.moment();
        match Subject::of(event) {
            Some(subject) if event.kind == subject.opened_by => {
                open.insert(subject, episodes.len());
                end = index.duration();
            }
            Some(subject) => {
                if let Some(begun) = open.remove(&subject).map(|place| &mut episodes[place]) {
                    (begun.last, begun.end) = (Some(event), end.max(begun.start()));
                    continue;
                }
            }
            // An object that is never cleared may have been forgotten when the view changed.
            None if event.is("scene_change")
                && !matches!(event.cause, Some(SceneCause::Light | SceneCause::Infrared)) =>
            {
                for (_, &place) in open.iter().filter(|it| it.0.opened_by == "abandoned") {
                    episodes[place].end = episodes[place].end.min(event.time);
                }
            }
            None => {}
        }
        episodes.push(Episode { first: event, last: None, end });
    }
    let reported = |it: &Episode<'_>| it.end.max(it.last.unwrap_or(it.first).time);
    episodes.retain(|it| it.start() <= pace.to && reported(it) >= pace.from);
    episodes.sort_by_key(Episode::start);
    episodes
}
