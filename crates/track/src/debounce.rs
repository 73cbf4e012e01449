//! From frames with and without motion to its start and its end.

use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::Rect;

/// The start or end of motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch {
    /// True at the start, and false at the end.
    pub started: bool,
    /// The time of the start.
    pub since: Duration,
    /// The box around all of the motion so far.
    pub bounds: Rect,
}

#[derive(Clone, Copy, Debug, Default)]
struct Episode {
    since: Duration,
    bounds: Rect,
    quiet: Duration,
}

persist!(Episode { since, bounds, quiet });

/// Whether one zone is in motion. Pauses shorter than a hold time do not end it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Debounce(Option<Episode>);

persist!(Debounce { 0 });

impl Debounce {
    /// Takes the box around what moves in the frame at `now`, which came `elapsed` after the last.
    pub fn update(
        &mut self,
        motion: Option<Rect>,
        now: Duration,
        elapsed: Duration,
        hold: Duration,
    ) -> Option<Switch> {
        let Some(episode) = &mut self.0 else {
            let bounds = motion?;
            self.0 = Some(Episode { since: now, bounds, quiet: Duration::ZERO });
            return Some(Switch { started: true, since: now, bounds });
        };
        if let Some(bounds) = motion {
            (episode.bounds, episode.quiet) = (episode.bounds.union(bounds), Duration::ZERO);
            return None;
        }
        episode.quiet = episode.quiet.saturating_add(elapsed);
        let Episode { since, bounds, .. } = self.0.take_if(|episode| episode.quiet >= hold)?;
        Some(Switch { started: false, since, bounds })
    }

    /// Whether motion has started and not yet ended.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }
}
