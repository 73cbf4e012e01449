//! The choices that are fixed when models are made.

use stillwatch_frame::Size;
use stillwatch_gmm_core::Shape;

/// How the short-term and the long-term mixture work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateMachine {
    /// The long-term mixture learns nothing where something rests, until that is
    /// [healed](crate::Models::heal).
    Complementary,
    /// Both mixtures learn everything, and the machine remembers the objects that they absorb.
    Dual,
}

/// Which pixels the long-term mixture learns at its
/// [slow rate](stillwatch_gmm_core::Params::slowed_learning_time).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlowPixels {
    /// None.
    None,
    /// Those of the cleaned mask, and shadows.
    Mask,
    /// Those that have been foreground for four frames running.
    Streak,
}

/// What [`Models`](crate::Models) are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structure {
    /// The size of the pictures.
    pub size: Size,
    /// What each mixture of colours stores.
    pub shape: Shape,
    /// With one, there is a short-term mixture too.
    pub state_machine: Option<StateMachine>,
    /// Which pixels learn slowly.
    pub slow_pixels: SlowPixels,
    /// Whether there is a mixture of depths too.
    pub depth: bool,
}

impl Structure {
    /// Two mixtures for colour pictures, as they were published.
    pub fn new(size: Size, state_machine: StateMachine) -> Self {
        Self {
            size,
            shape: Shape::default(),
            state_machine: Some(state_machine),
            slow_pixels: SlowPixels::None,
            depth: false,
        }
    }
}
