//! The extended machine over two blind models (Heras Evangelio, 2014, section 4.4).
//!
//! It remembers an object after both models have absorbed it. The caller keeps a picture of the
//! last known background, which starts as the empty scene and changes as [`Stores`] asks.
//!
//! ```
//! use stillwatch_fsm::dual::{Machine, VOTES};
//!
//! let (mut machine, bag) = (Machine::default(), 0b0110);
//! // A bag arrives. The short-term model absorbs it, and then the long-term one.
//! for (long_term, short_term) in [(bag, bag), (bag, 0), (bag, 0), (0, 0)] {
//!     machine.step(long_term, short_term, || !bag);
//! }
//! assert_eq!(machine.at_rest(), bag);
//! // It is picked up, and the short-term model learns the floor again.
//! machine.step(bag, bag, || u32::MAX);
//! for _ in 0..VOTES {
//!     machine.step(bag, 0, || u32::MAX);
//! }
//! assert_eq!(machine.foreground(), 0);
//! ```

mod table;

pub use table::{Row, Shows, State, TABLE};

use crate::sliced::{Sliced, Truth, transitions, truth};
use stillwatch_compute::persist;

/// The votes that decide whether a pixel shows the last known background. Each frame casts one,
/// and the first side to have this many wins.
pub const VOTES: usize = 5;

const STATES: usize = TABLE.len();
const STEP: [Truth; 5] = transitions!(STATES, 5, |state, input| TABLE[state].next[input]);
/// A vote's outcome takes the input's place: (0,1) for the same, and (1,0) for different.
const DECIDE: [Truth; 5] =
    transitions!(STATES, 5, |state, outcome| match (TABLE[state].vote, outcome) {
        (Some(next), 1 | 2) => next[outcome - 1],
        _ => TABLE[state].state,
    });
const VOTING: Truth = truth!(STATES, |state, _| TABLE[state].vote.is_some());
const FOREGROUND: Truth = truth!(STATES, |state, _| !matches!(TABLE[state].shows, Shows::Scene));
const AT_REST: Truth = truth!(STATES, |state, _| matches!(TABLE[state].shows, Shows::Object));
const KNOWN: Truth = truth!(STATES, |_, _| true);

/// The pixels that have just left the background, and must store it (equation 4.1).
///
/// Of a model's background modes, store the one nearest to the value that it replaces, and do so
/// before the model learns from this frame. The heaviest mode will not do: for a while after an
/// object has gone it is still that object, and the scene would then be foreground for good.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stores {
    /// Those that take it from the long-term model.
    pub from_long_term: u32,
    /// Those that take it from the short-term model.
    pub from_short_term: u32,
}

/// The states of 32 pixels, all [`State::Background`] at first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Machine {
    states: Sliced<5>,
    votes_same: Sliced<3>,
    votes_different: Sliced<3>,
}

persist!(Sliced<3> { 0 });
persist!(Sliced<5> { 0 });
persist!(Machine { states, votes_same, votes_different } valid |machine| machine.pixels(KNOWN) == u32::MAX);

impl Machine {
    /// Takes one frame's foreground masks.
    ///
    /// `matches_last_known` tells which of the frame's pixels look like the last known background.
    /// It is called only if a pixel is in a state that holds votes.
    #[inline]
    pub fn step(
        &mut self,
        long_term_foreground: u32,
        short_term_foreground: u32,
        matches_last_known: impl FnOnce() -> u32,
    ) -> Stores {
        let changed = long_term_foreground | short_term_foreground;
        if self.states.nonzero() | changed == 0 {
            return Stores::default();
        }
        let background = self.pixels_in(State::Background);
        let leaves_last_known =
            self.pixels_in(State::LastKnown) & !(long_term_foreground ^ short_term_foreground);
        let from_long_term = background & changed & !long_term_foreground;
        let from_short_term = background & long_term_foreground | leaves_last_known;
        let voters = self.advance(long_term_foreground, short_term_foreground);
        if voters != 0 {
            self.vote(voters, matches_last_known());
        }
        Stores { from_long_term, from_short_term }
    }

    /// The pixels that belong in the mask, including objects that both models have absorbed.
    #[inline]
    pub fn foreground(&self) -> u32 {
        self.pixels(FOREGROUND)
    }

    /// The pixels of objects at rest, including those that are hidden for now.
    #[inline]
    pub fn at_rest(&self) -> u32 {
        self.pixels(AT_REST)
    }

    /// The pixels that are in `state`.
    #[inline]
    pub fn pixels_in(&self, state: State) -> u32 {
        self.states.equal_to(state as usize)
    }

    /// The state of pixel `lane`, which must be below 32.
    #[inline]
    pub fn state(&self, lane: usize) -> State {
        TABLE[self.states.get(lane)].state
    }

    /// Makes `pixels` part of the scene (section 4.4.4). The caller stores what they show as their
    /// last known background. The models need no change.
    #[inline]
    pub fn reset(&mut self, pixels: u32) {
        self.states.clear(pixels);
        self.clear_votes(pixels);
    }

    /// Follows the input, and returns the pixels that now vote.
    fn advance(&mut self, long_term: u32, short_term: u32) -> u32 {
        self.states.advance(STEP, (long_term, short_term));
        // A vote goes on from one voting state to another, so that flicker cannot put it off.
        let voters = self.pixels(VOTING);
        self.clear_votes(!voters);
        voters
    }

    fn vote(&mut self, voters: u32, matching: u32) {
        self.votes_same.increment(voters & matching);
        self.votes_different.increment(voters & !matching);
        let (same, different) =
            (self.votes_same.equal_to(VOTES), self.votes_different.equal_to(VOTES));
        if same | different != 0 {
            self.states.advance(DECIDE, (different, same));
            self.clear_votes(same | different);
        }
    }

    #[inline]
    fn clear_votes(&mut self, pixels: u32) {
        self.votes_same.clear(pixels);
        self.votes_different.clear(pixels);
    }

    #[inline(always)]
    fn pixels(&self, truth: Truth) -> u32 {
        self.states.look_up(truth, (0, 0))
    }
}
