//! Following objects from frame to frame.
//!
//! Each frame, every [`target`] is moved on by its Kalman filter. Boxes from the host's
//! [`detections`], and [`figures`] found in the mask, go to targets by [`recognition`]. Each target is
//! then given a blob by [`association`]. One that has blobs to itself takes their [`measurement`], and
//! those that share a blob are placed in it as a [`group`]. One whose [`projection`] shows two objects
//! is split. Boxes and blobs that are left over start tentative tracks, whose [`lifecycle`] and
//! [`report`] follow from their [`evidence`].

mod association;
mod detections;
mod evidence;
mod figures;
mod group;
mod history;
mod lifecycle;
mod measurement;
mod projection;
mod recognition;
mod report;
mod requests;
mod sight;
mod target;
mod track;

pub use detections::{Detection, Look};
pub use requests::Reason;
pub use sight::Sight;
pub use track::{Kind, Track, TrackState};

use crate::extent::{Extent, Region, X, Y};
use crate::{Build, Label, MAX_CLUSTERS, Perspective, Sample, Tint};
use alloc::vec::Vec;
use association::Association;
use core::time::Duration;
use measurement::GOOD_FIT;
use projection::Split;
use recognition::{Candidate, GREATEST_ODDNESS, USUAL_FILL};
use sight::MAX_TINTS;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Point, Rect, Size};
use target::{PROVING_TRAVEL, Target};

/// The most objects that are followed at once, tentative and hidden ones included.
pub const MAX_TRACKS: usize = 64;
/// A walker who is wider than this share of their height may be two, and says nothing of size.
const SINGLE_ASPECT: f32 = 0.55;
/// Seconds of outlines that leave no doubt of a person.
const SURE_TIME: f32 = 0.3;
/// Seconds for which a track looks like two before it is split.
const SPLITTING_TIME: f32 = 0.3;
/// A group's least visible member is redundant when this share of it shows, or when the blob is no
/// more than this multiple of the largest member.
const REDUNDANT_SHARE: f32 = 0.3;
const REDUNDANT_BULK: f32 = 1.2;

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
    /// Whether the perspective comes from recognised people, and not from shapes alone.
    has_seen_people: bool,
    last_id: u64,
    association: Association,
    samples: Vec<Sample>,
    candidates: Vec<Candidate>,
}

persist!(Tracker { targets, perspective, has_seen_people, last_id });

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
            has_seen_people: false,
            last_id: 0,
            association: Association::new(memory)?,
            samples: memory.list(group::MAX_SAMPLES)?,
            candidates: memory.list(recognition::MAX_CANDIDATES)?,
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
        self.update_with(sight, core::iter::empty(), now, elapsed, options);
    }

    /// The same, with what an object detector has found since the last call.
    pub fn update_with<'a>(
        &mut self,
        sight: &Sight<'_>,
        looks: impl Iterator<Item = Look<'a>>,
        now: Duration,
        elapsed: Duration,
        options: Options,
    ) {
        let step = Step { sight, now, seconds: elapsed.as_secs_f32(), options };
        for target in &mut self.targets {
            target.predict(step.seconds);
            target.rest_on(sight.resting_in(target.extent()));
        }
        self.find_occlusions();
        looks.for_each(|look| self.take_look(look, &step));
        self.find_figures(&step);
        self.confirm_recognised(&step);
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

    /// Forgets the scene and its objects. Ids go on.
    pub fn clear(&mut self) {
        self.targets.clear();
        (self.perspective, self.has_seen_people) = (Perspective::default(), false);
    }

    /// The last id that was given out.
    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Gives out only ids greater than `id` from now on.
    pub fn skip_ids(&mut self, id: u64) {
        self.last_id = self.last_id.max(id);
    }

    /// Follows a track that another tracker was following, with its id and any detector's label.
    pub fn resume(
        &mut self,
        id: u64,
        since: Duration,
        bounds: Rect,
        velocity: Point,
        label: Option<Label>,
    ) {
        let extent = Extent::from(bounds);
        let mut target = Target::new(Region { extent, area: USUAL_FILL * extent.area() }, since);
        (target.id, target.label, target.aspect) = (id, label, extent.aspect());
        (target.solo_travel, target.seen_for, target.fit) = (PROVING_TRAVEL, 1.0, 1.0);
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

    /// On level ground, whoever stands lower in the picture is nearer.
    fn find_occlusions(&mut self) {
        for index in 0..self.targets.len() {
            let extent = self.targets[index].extent();
            let solid = self.targets.iter().filter(|it| it.is_confirmed() && it.is_anchored());
            let nearer = solid.map(Target::extent).filter(|it| it.high(Y) > extent.high(Y));
            self.targets[index].occlusion =
                nearer.map(|it| extent.share_in(&it)).sum::<f32>().min(1.0);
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
        let seen = Region { extent: bounds.into(), area: area as f32 };
        let (usual, target) = (self.usual(seen.extent, step), &mut self.targets[index]);
        target.observe(seen, usual, self.size, seconds);

        let may_split = step.options.clusters && !target.is_anchored();
        let split = may_split.then(|| projection::find(seen, own.into(), usual, sight)).flatten();
        target.double_for =
            (target.double_for + if split.is_some() { seconds } else { -seconds / 2.0 }).max(0.0);
        match split {
            Some(split) if target.is_confirmed() && target.double_for >= SPLITTING_TIME => {
                self.split(index, split, step)
            }
            _ => self.learn_from(index, seen, step),
        }
    }

    fn learn_from(&mut self, index: usize, Region { extent, area }: Region, step: &Step<'_>) {
        let (target, mut tints) = (&mut self.targets[index], [Tint::default(); MAX_TINTS]);
        target.colours.adapt(step.sight.tints(target.extent(), &mut tints), step.seconds);
        let single = target.extent().aspect() < SINGLE_ASPECT && target.fit > GOOD_FIT;
        if !single || !target.is_walking() || extent.touches_border(self.size) {
            return;
        }
        // What is too small to show a head may be a bird, so it counts only until someone is recognised.
        let (row, height) = (extent.centre[Y], extent.size[Y]);
        let is_small = target.is_proven() && height < figures::LEAST_HEIGHT;
        let is_sure = target.label.is_some() || target.outline.hit_for >= SURE_TIME;
        if is_sure && !core::mem::replace(&mut self.has_seen_people, true) {
            self.perspective = Perspective::default();
        }
        let usual = self.perspective.at(row);
        let is_likely =
            usual.map_or(!self.has_seen_people, |it| it.oddness(height) <= GREATEST_ODDNESS);
        if target.is_anchored() || is_small && is_likely {
            self.perspective.learn(
                row,
                Build { width: extent.size[X], height, area },
                step.seconds,
            );
        }
    }

    /// The larger part keeps the id. A piece that has merely drifted off must earn one of its own.
    fn split(&mut self, index: usize, split: Split, step: &Step<'_>) {
        let (Split::Abreast([kept, _]) | Split::Apart(kept)) = split;
        if let Split::Abreast([_, smaller]) = split {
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
        let stray = group::stray_share(&targets[..members.len()], &self.samples);
        let largest = targets.iter().map(|target| target.area()).fold(0.0, f32::max);
        let cramped = (step.sight.blobs.get(blob).area as f32) < REDUNDANT_BULK * largest;
        let shown = |at: usize| places[at].area / targets[at].area();
        let faintest = (0..members.len()).min_by(|&a, &b| shown(a).total_cmp(&shown(b)));
        let redundant = faintest.filter(|&at| cramped || shown(at) < REDUNDANT_SHARE);
        for (at, (&index, place)) in members.iter().zip(places).enumerate() {
            let (usual, target) = (self.usual(place.extent, step), &mut self.targets[index]);
            target.observe_in_group(place, usual, stray, step.seconds);
            let change = if redundant == Some(at) { step.seconds } else { -step.seconds };
            target.redundant_for = (target.redundant_for + change).max(0.0);
        }
    }
}
