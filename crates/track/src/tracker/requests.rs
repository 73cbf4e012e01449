//! Which tracks a detector should look at.

use super::target::Target;
use super::{Track, TrackState, Tracker};

/// Seconds between looks at a track that stays merged.
const MERGED_INTERVAL: f32 = 1.0;
/// The wait before another look at a track without a name doubles with each look, up to this power.
const LONGEST_BACKOFF: u32 = 6;
/// Seconds for which a new track may go on coming into view before it is looked at.
const ENTERING_TIME: f32 = 1.0;

/// Why a region is worth a look. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    /// An object is about to raise an alarm.
    Alarm,
    /// No detector has named a track.
    New,
    /// A track shares its blob with others.
    Merged,
}

impl Reason {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Alarm => "alarm",
            Self::New => "new",
            Self::Merged => "merged",
        }
    }
}

impl Tracker {
    /// The tracks that are worth a look, in no order: why, and for how many seconds that has been so.
    /// They include those that [`tracks`](Self::tracks) withholds for want of evidence.
    pub fn uncertain(&self) -> impl Iterator<Item = (Track, Reason, f32)> + '_ {
        let due = self.targets.iter().filter(|it| it.is_confirmed()).filter_map(|target| {
            let (reason, interval) = self.interval(target)?;
            let overdue = target.detector.since_look - interval;
            (overdue >= 0.0).then(|| (self.report(target), reason, overdue))
        });
        due.filter(|(track, ..)| track.bounds.area() > 0)
    }

    fn interval(&self, target: &Target) -> Option<(Reason, f32)> {
        let unnamed = match target.detector.looks {
            0 if target.extent().touches_border(self.size) => ENTERING_TIME,
            0 => 0.0,
            looks => f32::from(1_u16 << looks.min(LONGEST_BACKOFF)),
        };
        match target.state {
            TrackState::Visible | TrackState::Merged if target.label.is_none() => {
                Some((Reason::New, unnamed))
            }
            TrackState::Merged => Some((Reason::Merged, MERGED_INTERVAL)),
            _ => None,
        }
    }
}
