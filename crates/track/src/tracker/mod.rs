//! Following objects from frame to frame.
//!
//! Each frame, every [`target`] is moved on by its Kalman filter and given a blob by
//! [`association`]. One that has blobs to itself measures them, and those that share a blob are
//! placed in it as a [`group`]. One with a [`seam`] is split in two. Blobs that are left over start
//! tentative tracks.

mod association;
mod group;
mod seam;
mod sight;
mod target;
mod track;

pub use sight::Sight;
pub use track::{Kind, Track, TrackState};

use crate::extent::{Extent, Patch, X, Y};
use crate::{Build, MAX_CLUSTERS, Perspective, Sample, Tint};
use alloc::vec::Vec;
use association::Association;
use core::time::Duration;
use seam::Seam;
use sight::MAX_TINTS;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Point, Rect, Size};
use target::Target;

/// The most objects that are followed at once, tentative and hidden ones included.
pub const MAX_TRACKS: usize = 64;
/// A track is confirmed after this many frames running, these seconds, and this share of its length.
const CONFIRMING_SIGHTINGS: u32 = 3;
const CONFIRMING_TIME: f32 = 0.15;
const CONFIRMING_TRAVEL: f32 = 0.15;
/// A track that has gone less far than this after these seconds is a change in the scenery, and is
/// not reported until it does.
const ROOTED_TRAVEL: f32 = 0.6;
const ROOTED_TIME: f32 = 3.0;
/// The share of its box that a resumed track is taken to fill.
const RESUMED_FILL: f32 = 0.6;
/// Seconds for which a hidden track is still reported.
const SHOWN_HIDDEN: f32 = 0.5;
/// A hidden track has left once less than this share of its box is in the frame.
const IN_FRAME: f32 = 0.8;
/// A track below this share of the least area has gone into the distance, once it is not plain to see.
const FADED_SHARE: f32 = 0.75;
/// A walker who is wider than this share of their height may be two, and says nothing of size.
const SINGLE_ASPECT: f32 = 0.55;
/// Seconds for which a track looks like two before it is split.
const SPLITTING_TIME: f32 = 0.3;
/// A group's least visible member is redundant when this share of it shows, or when the blob is no
/// more than this multiple of the largest member. It is dropped after these seconds.
const REDUNDANT_SHARE: f32 = 0.3;
const REDUNDANT_BULK: f32 = 1.2;
const REDUNDANT_TIME: f32 = 2.0;

/// The tracker's settings, which may change at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether objects are followed within a merged blob, and not merely predicted.
    pub clusters: bool,
    /// Whether the usual size of a person at each row is learnt and used.
    pub perspective: bool,
    /// How long an object that is out of sight keeps its id.
    pub memory: Duration,
    /// The fewest pixels of a blob that starts a track.
    pub min_area: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { clusters: true, perspective: true, memory: Duration::from_secs(3), min_area: 0 }
    }
}

/// Gives each moving object a box and a lasting id, without looking ahead. See the [crate](crate)
/// for an example.
#[derive(Debug)]
pub struct Tracker {
    size: Size,
    targets: Vec<Target>,
    perspective: Perspective,
    last_id: u64,
    association: Association,
    samples: Vec<Sample>,
}

persist!(Tracker { targets, perspective, last_id });

/// One call's arguments.
struct Step<'a> {
    sight: &'a Sight<'a>,
    now: Duration,
    seconds: f32,
    options: Options,
}

impl Tracker {
    /// A tracker for frames of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            size,
            targets: memory.list(MAX_TRACKS)?,
            perspective: Perspective::default(),
            last_id: 0,
            association: Association::new(memory)?,
            samples: memory.list(group::MAX_SAMPLES)?,
        })
    }

    /// Takes in the frame at time `now`, which came `elapsed` after the last.
    pub fn update(
        &mut self,
        sight: &Sight<'_>,
        now: Duration,
        elapsed: Duration,
        options: Options,
    ) {
        let step = Step { sight, now, seconds: elapsed.as_secs_f32(), options };
        for target in &mut self.targets {
            target.predict(step.seconds);
            target.rest_on(sight.resting_in(target.extent()));
        }
        self.association.update(&self.targets, sight, options.clusters);
        for target in self.targets.iter_mut().filter(|target| target.state != TrackState::Resting) {
            target.lost_for += step.seconds;
            target.state = TrackState::Hidden;
        }
        for blob in 0..sight.blobs.iter().len() {
            let mut members = [0; MAX_CLUSTERS];
            let count = members
                .iter_mut()
                .zip(self.association.holders(blob))
                .map(|(slot, target)| *slot = target)
                .count();
            match members[..count] {
                [] if self.association.piece_of[blob].is_some() => {}
                [] => self.start(blob, &step),
                [target] => self.follow_alone(target, blob, &step),
                _ => self.follow_group(&members[..count], blob, &step),
            }
        }
        self.review(&step);
    }

    /// The confirmed tracks that are in view, or were a moment ago.
    pub fn tracks(&self) -> impl Iterator<Item = Track> + '_ {
        let shown = |target: &&Target| {
            let at_edge = target.extent().touches_border(self.size);
            let rooted = target.travel < ROOTED_TRAVEL && target.alone_for > ROOTED_TIME;
            target.is_confirmed()
                && !rooted
                && target.lost_for <= if at_edge { 0.0 } else { SHOWN_HIDDEN }
        };
        let tracks = self.targets.iter().filter(shown).map(|target| target.report(self.size));
        tracks.filter(|track| track.bounds.area() > 0)
    }

    /// Whether most of what is in `place` is someone who walked there, and now stands still.
    pub fn is_standing_person(&self, place: Rect) -> bool {
        self.targets.iter().any(|target| target.stands_at(place.into()))
    }

    /// Forgets the scene and its objects. Ids go on.
    pub fn clear(&mut self) {
        self.targets.clear();
        self.perspective = Perspective::default();
    }

    /// The last id that was given out.
    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Gives out only ids greater than `id` from now on.
    pub fn skip_ids(&mut self, id: u64) {
        self.last_id = self.last_id.max(id);
    }

    /// Follows a track that another tracker was following, with its id.
    pub fn resume(&mut self, id: u64, since: Duration, bounds: Rect, velocity: Point) {
        let extent = Extent::from(bounds);
        let mut target = Target::new(Patch { extent, area: RESUMED_FILL * extent.area() }, since);
        (target.id, target.travel) = (id, ROOTED_TRAVEL);
        (target.axes[X].velocity, target.axes[Y].velocity) = (velocity.x, velocity.y);
        self.add(target);
        self.skip_ids(id);
    }

    fn usual(&self, extent: Extent, step: &Step<'_>) -> Option<Build> {
        self.perspective.at(extent.centre[Y]).filter(|_| step.options.perspective)
    }

    fn take_id(&mut self) -> u64 {
        self.last_id = self.last_id.saturating_add(1);
        self.last_id
    }

    /// Adds a target if there is room, or a resting one to make way.
    fn add(&mut self, new: Target) {
        if self.targets.len() < MAX_TRACKS {
            self.targets.push(new);
        } else if let Some(old) =
            self.targets.iter_mut().find(|old| old.state == TrackState::Resting)
        {
            *old = new;
        }
    }

    fn start(&mut self, blob: usize, step: &Step<'_>) {
        let blob = step.sight.blobs.get(blob);
        if blob.area >= step.options.min_area {
            self.add(Target::new(blob.into(), step.now));
        }
    }

    fn follow_alone(&mut self, index: usize, blob: usize, step: &Step<'_>) {
        let Step { sight, seconds, .. } = *step;
        let own = sight.blobs.get(blob);
        let pieces =
            sight.blobs.iter().zip(self.association.piece_of).filter(|&(_, of)| of == Some(index));
        let (bounds, area) = pieces.fold((own.bounds, own.area), |(bounds, area), (piece, _)| {
            (bounds.union(piece.bounds), area + piece.area)
        });
        let seen = Patch { extent: bounds.into(), area: area as f32 };
        let (usual, target) = (self.usual(seen.extent, step), &mut self.targets[index]);
        target.observe(seen, usual, self.size, seconds);

        let seam =
            step.options.clusters.then(|| seam::find(seen, own.into(), usual, sight)).flatten();
        target.double_for =
            (target.double_for + if seam.is_some() { seconds } else { -seconds / 2.0 }).max(0.0);
        match seam {
            Some(seam) if target.is_confirmed() && target.double_for >= SPLITTING_TIME => {
                self.split(index, seam, step)
            }
            _ => self.learn_from(index, seen, step),
        }
    }

    fn learn_from(&mut self, index: usize, Patch { extent, area }: Patch, step: &Step<'_>) {
        let (target, mut tints) = (&mut self.targets[index], [Tint::default(); MAX_TINTS]);
        target.colours.adapt(step.sight.tints(target.extent(), &mut tints), step.seconds);
        let single = target.extent().aspect() < SINGLE_ASPECT;
        if single && target.is_walking() && !extent.touches_border(self.size) {
            let build = Build { width: extent.size[X], height: extent.size[Y], area };
            self.perspective.learn(extent.centre[Y], build, step.seconds);
        }
    }

    /// The larger part keeps the id. A piece that has merely drifted off must earn one of its own.
    fn split(&mut self, index: usize, seam: Seam, step: &Step<'_>) {
        let (Seam::Abreast([kept, _]) | Seam::Apart(kept)) = seam;
        if let Seam::Abreast([_, smaller]) = seam {
            let mut other = self.targets[index];
            (other.id, other.since) = (self.take_id(), step.now);
            other.shrink_to(smaller);
            self.add(other);
        }
        self.targets[index].shrink_to(kept);
    }

    fn follow_group(&mut self, members: &[usize], blob: usize, step: &Step<'_>) {
        let targets: [&Target; MAX_CLUSTERS] =
            core::array::from_fn(|at| &self.targets[members[at % members.len()]]);
        let places = group::locate(&targets[..members.len()], blob, step.sight, &mut self.samples);
        let largest = targets.iter().map(|target| target.area()).fold(0.0, f32::max);
        let cramped = (step.sight.blobs.get(blob).area as f32) < REDUNDANT_BULK * largest;
        let shown = |at: usize| places[at].area / targets[at].area();
        let faintest = (0..members.len()).min_by(|&a, &b| shown(a).total_cmp(&shown(b)));
        let redundant = faintest.filter(|&at| cramped || shown(at) < REDUNDANT_SHARE);
        for (at, (&index, place)) in members.iter().zip(places).enumerate() {
            let (usual, target) = (self.usual(place.extent, step), &mut self.targets[index]);
            target.observe_in_group(place, usual, step.seconds);
            let change = if redundant == Some(at) { step.seconds } else { -step.seconds };
            target.redundant_for = (target.redundant_for + change).max(0.0);
        }
    }

    /// Ends the tracks that are gone, and confirms those that have proved themselves.
    fn review(&mut self, step: &Step<'_>) {
        let (frame, memory) = (Extent::from(self.size.rect()), step.options.memory.as_secs_f32());
        self.targets.retain(|target| {
            // A track gets no more benefit of the doubt than its past has earned.
            let patience = if target.is_confirmed() { 2.0 * target.alone_for } else { 0.0 };
            let in_frame = target.extent().share_in(&frame) >= IN_FRAME;
            let faded = target.area() < step.options.min_area as f32 * FADED_SHARE;
            target.lost_for <= if in_frame { patience.min(memory) } else { 0.0 }
                && !(faded && target.state != TrackState::Visible)
                && target.redundant_for <= REDUNDANT_TIME.min(target.alone_for)
        });
        for index in 0..self.targets.len() {
            let Target { id, sightings, alone_for, travel, .. } = self.targets[index];
            if id == 0
                && sightings >= CONFIRMING_SIGHTINGS
                && alone_for >= CONFIRMING_TIME
                && travel >= CONFIRMING_TRAVEL
            {
                self.targets[index].id = self.take_id();
            }
        }
    }
}
