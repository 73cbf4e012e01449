//! The four states that drive complementary models (Heras Evangelio, 2014, section 5.3.2).
//!
//! ```
//! use stillwatch_fsm::complementary::{Machine, State};
//!
//! let (mut machine, bag) = (Machine::default(), 0b0110);
//! machine.step(bag, bag);
//! // The short-term model absorbs the bag, and the long-term one must not follow it.
//! assert_eq!(machine.step(bag, 0).propagate_and_drop, bag);
//! assert_eq!(machine.pixels_in(State::Static), bag);
//! // The bag is picked up.
//! assert_eq!(machine.step(0, bag).heal, bag);
//! ```

use crate::sliced::{Sliced, transitions, truth};
use stillwatch_compute::persist;

/// What a pixel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// The empty scene.
    #[default]
    Background,
    /// Something that neither model knows.
    Moving,
    /// Something that has come to rest, or whatever passes in front of it.
    Static,
    /// The empty scene, which the short-term model had forgotten.
    UncoveredBackground,
}

/// What a transition asks of the models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    Keep,
    /// See [`Actions::propagate_and_drop`].
    PropagateAndDrop,
    /// See [`Actions::heal`].
    Heal,
}

/// Each state, with the next state and the action for the inputs (0,0), (0,1), (1,0) and (1,1).
#[rustfmt::skip]
pub const TABLE: [(State, [(State, Action); 4]); 4] = {
    use {Action::*, State::*};
    [
        (Background,          [(Background, Keep), (UncoveredBackground, Heal), (Static, PropagateAndDrop), (Moving, Keep)]),
        (Moving,              [(Background, Keep), (UncoveredBackground, Heal), (Static, PropagateAndDrop), (Moving, Keep)]),
        (Static,              [(Background, Heal), (UncoveredBackground, Heal), (Static, Keep),             (Static, Keep)]),
        (UncoveredBackground, [(Background, Keep), (UncoveredBackground, Heal), (Static, PropagateAndDrop), (Moving, Keep)]),
    ]
};

/// The pixels whose models must change after a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Actions {
    /// Copy the short-term model into the long-term one, less the new mode (equation 5.1).
    pub propagate_and_drop: u32,
    /// Copy the long-term model into the short-term one.
    pub heal: u32,
}

/// The states of 32 pixels, all [`State::Background`] at first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Machine(Sliced<2>);

persist!(Sliced<2> { 0 });
persist!(Machine { 0 });

impl Machine {
    /// Takes one frame's foreground masks.
    #[inline]
    pub fn step(&mut self, long_term_foreground: u32, short_term_foreground: u32) -> Actions {
        if self.0.nonzero() | long_term_foreground | short_term_foreground == 0 {
            return Actions::default();
        }
        let input = (long_term_foreground, short_term_foreground);
        let actions = Actions {
            propagate_and_drop: self
                .0
                .look_up(const { asking_for(Action::PropagateAndDrop) }, input),
            heal: self.0.look_up(const { asking_for(Action::Heal) }, input),
        };
        self.0.advance(const { transitions!(4, 2, |state, input| TABLE[state].1[input].0) }, input);
        actions
    }

    /// The pixels that are in `state`.
    #[inline]
    pub fn pixels_in(&self, state: State) -> u32 {
        self.0.equal_to(state as usize)
    }

    /// The state of pixel `lane`, which must be below 32.
    #[inline]
    pub fn state(&self, lane: usize) -> State {
        TABLE[self.0.get(lane)].0
    }

    /// Makes `pixels` background, with no action.
    #[inline]
    pub fn reset(&mut self, pixels: u32) {
        self.0.clear(pixels);
    }
}

const fn asking_for(action: Action) -> crate::sliced::Truth {
    truth!(4, |state, input| TABLE[state].1[input].1 as u8 == action as u8)
}
