//! Finding when something happened in a place, from an index alone.

mod crossing;
mod query;

pub use query::Query;

use crate::index::TrackPoint;
use crate::{Cells, Error, Event, Index};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_event::{Direction, Label};
use stillwatch_frame::Rect;

/// What a search found. C numbers the variants by their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitKind {
    /// Something moved or changed there.
    Activity,
    /// An object came to rest there.
    Came,
    /// An object was taken from there.
    Went,
    /// A track crossed the line.
    Crossing,
}

impl HitKind {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Activity => "activity",
            Self::Came => "came",
            Self::Went => "went",
            Self::Crossing => "crossing",
        }
    }
}

/// A stretch of time that answers a [`Query`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// What happened in it.
    pub kind: HitKind,
    /// Its start, with the query's margin.
    pub start: Duration,
    /// Its end, with the query's margin.
    pub end: Duration,
    /// The object that came or went, or the track that crossed. Zero for activity.
    pub id: u64,
    /// That object's or track's box. It is empty for activity.
    pub bounds: Rect,
    /// Its label, if it has one.
    pub label: Option<Label>,
    /// Which way the line was crossed.
    pub direction: Option<Direction>,
}

impl Hit {
    fn new(kind: HitKind, start: Duration, end: Duration) -> Self {
        Self { kind, start, end, id: 0, bounds: Rect::default(), label: None, direction: None }
    }
}

impl Query {
    fn takes_box(&self, bounds: Rect) -> bool {
        self.bounds.is_none_or(|wanted| wanted.overlaps(bounds))
    }

    fn takes_label(&self, label: Option<Label>) -> bool {
        self.label.is_none_or(|wanted| label.is_some_and(|label| label.is_a(wanted)))
    }
}

impl Index {
    /// The stretches that answer `query`, in the order of their starts. Those of activity do not
    /// overlap. A question that the index holds nothing to answer with is an error.
    ///
    /// ```
    /// use std::time::Duration;
    /// use stillwatch_frame::{Rect, Size};
    /// use stillwatch_summarize::{Index, IndexWriter, Observation, Query};
    ///
    /// // Someone walks from left to right, at ten pixels a second.
    /// let mut writer = IndexWriter::new([("camera", "hall")]);
    /// for second in 0..60 {
    ///     let mut observation = Observation::new(Duration::from_secs(second), 0.01);
    ///     observation.size = Size::new(640, 480);
    ///     observation.activity.push(Rect::new(10 * second as usize, 200, 20, 60));
    ///     writer.push(&observation);
    /// }
    /// let mut query = Query::default();
    /// query.set("box", "300,220,40,40")?;
    /// let hits = Index::parse(&writer.finish())?.search(&query)?;
    /// assert_eq!((hits[0].start.as_secs(), hits[0].end.as_secs(), hits.len()), (28, 34, 1));
    /// # Ok::<(), stillwatch_summarize::Error>(())
    /// ```
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>, Error> {
        query.validate()?;
        self.check(query)?;
        let mut hits = match query.line {
            Some(line) => self.crossings(query, line),
            None => self.events().iter().filter_map(|event| change(event, query)).collect(),
        };
        let wants_activity = query.line.is_none() && !query.change;
        if wants_activity {
            // What comes or goes between two frames is activity too, though nothing was seen to move.
            hits.iter_mut().for_each(|it| *it = Hit::new(HitKind::Activity, it.start, it.end));
            hits.extend(if query.label.is_some() { self.visits(query) } else { self.moves(query) });
        }

        hits.retain(|hit| hit.end >= query.from && hit.start <= query.to);
        for hit in &mut hits {
            hit.start = hit.start.saturating_sub(query.margin).max(query.from);
            hit.end = hit.end.saturating_add(query.margin).min(query.to).min(self.duration());
        }
        hits.sort_by_key(|hit| hit.start);
        if wants_activity {
            hits.dedup_by(|later, earlier| {
                // Activity that goes on from one frame to the next is one hit, whatever the margin.
                let is_next = || self.frame_at(later.start) <= self.frame_at(earlier.end) + 1;
                let pause = later.start.saturating_sub(earlier.end);
                let joins = pause.is_zero() || pause <= Duration::from_secs(1) && is_next();
                earlier.end = if joins { earlier.end.max(later.end) } else { earlier.end };
                joins
            });
        }
        Ok(hits)
    }

    /// Refuses a query that would find nothing whatever had happened.
    fn check(&self, query: &Query) -> Result<(), Error> {
        let Some(last) = self.frames().checked_sub(1) else { return Ok(()) };
        let is =
            |key: &str, value: &str| self.settings().iter().any(|it| it.0 == key && it.1 == value);
        let searched = [query.from, query.to].map(|time| self.frame_at(time).min(last));
        let sizes = self.sources().iter().map(|source| source.size).chain(self.size_at(last));
        let frame = sizes.map(|size| size.rect()).reduce(Rect::union);
        let place = query.bounds.or(query.line.map(|ends| {
            let [first, second] = ends.map(|end| Rect::new(end.x as usize, end.y as usize, 1, 1));
            first.union(second)
        }));
        if let Some(frame) = frame.filter(|&frame| place.is_some_and(|it| !it.overlaps(frame))) {
            return Err(Error::OutsideFrame { width: frame.width, height: frame.height });
        }
        Err(Error::Unanswerable(match query.line.is_some() || query.label.is_some() {
            _ if query.change => return Ok(()),
            _ if searched.iter().any(|&frame| self.size_at(frame).is_none()) => {
                "the index holds no places for this time, so only changes can be found; make it again"
            }
            true if !self.has_tracks() && is("tracking", "false") => {
                "lines and labels need tracks, and the index was made with `tracking` off"
            }
            false if is("motion", "false") && is("tracking", "false") => {
                "the index holds no activity, as it was made with `motion` off"
            }
            _ => return Ok(()),
        }))
    }

    fn time_of(&self, frame: u64) -> Duration {
        self.time(frame).unwrap_or_default()
    }

    /// The seconds in which anything moved in the query's box.
    fn moves(&self, query: &Query) -> Vec<Hit> {
        let (mut hits, mut size, mut wanted) = (Vec::new(), None, Cells::default());
        for activity in self.activity() {
            let now = self.size_at(activity.first_frame).unwrap_or_default();
            if size.replace(now) != Some(now) {
                wanted = Cells::under(query.bounds.unwrap_or(now.rect()), now);
            }
            if activity.cells.meets(&wanted) {
                let [start, end] =
                    [activity.first_frame, activity.last_frame].map(|it| self.time_of(it));
                hits.push(Hit::new(HitKind::Activity, start, end));
            }
        }
        hits
    }

    /// Calls `visit` with the points of each track that has the query's label, and with that label.
    /// A track has the label that it had last, as that rests on the most evidence.
    fn each_track(&self, query: &Query, mut visit: impl FnMut(&[&TrackPoint], Option<Label>)) {
        let mut points = Vec::from_iter(&self.places.points);
        points.sort_by_key(|point| point.id);
        for track in points.chunk_by(|a, b| a.id == b.id) {
            let label = track.iter().rev().find_map(|point| self.places.label(point));
            if query.takes_label(label) {
                visit(track, label);
            }
        }
    }

    /// The steps of tracks that touch the query's box.
    fn visits(&self, query: &Query) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.each_track(query, |track, _| {
            for (from, to) in track.iter().zip(track.iter().skip(1).chain(track.last())) {
                if query.takes_box(from.bounds.union(to.bounds)) {
                    let [start, end] = [from, to].map(|point| self.time_of(point.frame));
                    hits.push(Hit::new(HitKind::Activity, start, end));
                }
            }
        });
        hits
    }
}

/// The lasting change that `event` tells of, if it does and the query asks for it.
fn change(event: &Event, query: &Query) -> Option<Hit> {
    let kind = match event.kind.as_str() {
        "abandoned" => HitKind::Came,
        _ if event.is_taking() => HitKind::Went,
        _ => return None,
    };
    (query.takes_box(event.bounds) && query.takes_label(event.label)).then(|| Hit {
        id: event.id,
        bounds: event.bounds,
        label: event.label,
        ..Hit::new(kind, event.moment(), event.moment())
    })
}
