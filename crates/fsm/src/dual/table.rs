//! The states and transitions of the dual machine.

/// What a pixel shows. The first sixteen have the numbers and, in brackets, the names of the
/// thesis. The next six are replicas: the same state after one input that may have been noise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// The empty scene (BG).
    #[default]
    Background,
    /// Something that neither model knows (MP).
    Moving,
    /// An object that only the short-term model has absorbed (PAP).
    PartlyAbsorbed,
    /// The scene, where such an object was (UBG).
    Uncovered,
    /// An object that both models have absorbed (AP).
    Absorbed,
    /// Something new where an absorbed object was: it is hidden, or gone (NI).
    NewIndeterminate,
    /// That new thing, once the short-term model knows it. The vote decides (AI).
    AbsorbedIndeterminate,
    /// The last known background, which the long-term model has forgotten (ULKBG).
    LastKnown,
    /// Something in front of it that looks like the object that has gone (OULKBG).
    LastKnownOccluded,
    /// A second object, at rest in front of an absorbed one (PAPAP).
    PartlyOverAbsorbed,
    /// The absorbed object, where that second one was (UAP).
    UncoveredAbsorbed,
    /// After movement, something that only the long-term model knows (OULKBGII).
    OccludedByLookalike,
    /// The uncovered scene, after something has passed or a vote has found it (UBGII).
    UncoveredAgain,
    /// Something moving in front of the uncovered scene (MPII).
    MovingOverUncovered,
    /// A partly absorbed object after something has passed, or a second one in front (PAPII).
    PartlyAbsorbedAgain,
    /// Something moving in front of a partly absorbed object (MPIII).
    MovingOverPartly,
    /// [`Background`](Self::Background), after one (1,0), or for the first (0,0) after movement.
    BackgroundReplica,
    /// [`Moving`](Self::Moving), after one (1,0).
    MovingReplica,
    /// [`PartlyAbsorbed`](Self::PartlyAbsorbed), after one (0,1).
    PartlyAbsorbedReplica,
    /// [`Uncovered`](Self::Uncovered), after one (1,0).
    UncoveredReplica,
    /// [`LastKnown`](Self::LastKnown), after one (0,0).
    LastKnownReplica,
    /// [`MovingOverUncovered`](Self::MovingOverUncovered), after one (1,0).
    MovingOverUncoveredReplica,
    /// Something that both models know, where an object has just been: the scene, unless the vote
    /// finds that the object is back. The thesis has no such state.
    Unconfirmed,
}

/// What a state contributes to the masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shows {
    /// Background.
    Scene,
    /// Foreground.
    Motion,
    /// Foreground where an object is at rest, though it may be hidden for now.
    Object,
}

/// One state's line of the [`TABLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The state.
    pub state: State,
    /// Its output.
    pub shows: Shows,
    /// The next state for the inputs (0,0), (0,1), (1,0) and (1,1).
    pub next: [State; 4],
    /// If the state holds votes: the next state when the pixel is found to be the last known
    /// background, and when it is found not to be.
    pub vote: Option<[State; 2]>,
}

const fn row(state: State, shows: Shows, next: [State; 4], vote: Option<[State; 2]>) -> Row {
    Row { state, shows, next, vote }
}

/// The whole machine, with each state at the index of its number.
#[rustfmt::skip]
pub const TABLE: [Row; 23] = {
    use {Shows::*, State::*};
    [
        //  state                       shows    (0,0)              (0,1)                  (1,0)                       (1,1)                 vote: same, different
        row(Background,                 Scene,  [Background,        Uncovered,             BackgroundReplica,          Moving],              None),
        row(Moving,                     Motion, [BackgroundReplica, OccludedByLookalike,   MovingReplica,              Moving],              None),
        row(PartlyAbsorbed,             Object, [Absorbed,          PartlyAbsorbedReplica, PartlyAbsorbed,             MovingOverPartly],    Some([LastKnown, PartlyAbsorbed])),
        row(Uncovered,                  Scene,  [Background,        Uncovered,             UncoveredReplica,           MovingOverUncovered], Some([Uncovered, LastKnownOccluded])),
        row(Absorbed,                   Object, [Absorbed,          UncoveredAbsorbed,     AbsorbedIndeterminate,      NewIndeterminate],    Some([Unconfirmed, Absorbed])),
        row(NewIndeterminate,           Object, [Absorbed,          UncoveredAbsorbed,     AbsorbedIndeterminate,      NewIndeterminate],    None),
        row(AbsorbedIndeterminate,      Object, [Absorbed,          UncoveredAbsorbed,     AbsorbedIndeterminate,      NewIndeterminate],    Some([LastKnown, PartlyOverAbsorbed])),
        row(LastKnown,                  Scene,  [LastKnownReplica,  LastKnownOccluded,     LastKnown,                  MovingOverUncovered], None),
        row(LastKnownOccluded,          Motion, [Absorbed,          LastKnownOccluded,     LastKnown,                  MovingOverUncovered], Some([UncoveredAgain, LastKnownOccluded])),
        row(PartlyOverAbsorbed,         Object, [Absorbed,          UncoveredAbsorbed,     PartlyOverAbsorbed,         NewIndeterminate],    Some([LastKnown, PartlyOverAbsorbed])),
        row(UncoveredAbsorbed,          Object, [Absorbed,          UncoveredAbsorbed,     AbsorbedIndeterminate,      NewIndeterminate],    Some([UncoveredAgain, UncoveredAbsorbed])),
        row(OccludedByLookalike,        Motion, [BackgroundReplica, OccludedByLookalike,   MovingReplica,              Moving],              Some([Uncovered, LastKnownOccluded])),
        row(UncoveredAgain,             Scene,  [Unconfirmed,       UncoveredAgain,        UncoveredReplica,           MovingOverUncovered], Some([UncoveredAgain, LastKnownOccluded])),
        row(MovingOverUncovered,        Motion, [Unconfirmed,       UncoveredAgain,        MovingOverUncoveredReplica, MovingOverUncovered], None),
        row(PartlyAbsorbedAgain,        Object, [Absorbed,          UncoveredAbsorbed,     PartlyAbsorbedAgain,        MovingOverPartly],    Some([LastKnown, PartlyAbsorbedAgain])),
        row(MovingOverPartly,           Object, [Absorbed,          UncoveredAgain,        PartlyAbsorbedAgain,        MovingOverPartly],    None),
        row(BackgroundReplica,          Scene,  [Background,        Uncovered,             PartlyAbsorbed,             Moving],              None),
        row(MovingReplica,              Motion, [BackgroundReplica, OccludedByLookalike,   PartlyAbsorbed,             Moving],              None),
        row(PartlyAbsorbedReplica,      Object, [Absorbed,          Uncovered,             PartlyAbsorbed,             MovingOverPartly],    None),
        row(UncoveredReplica,           Scene,  [Background,        Uncovered,             PartlyAbsorbed,             MovingOverUncovered], None),
        row(LastKnownReplica,           Scene,  [Unconfirmed,       LastKnownOccluded,     LastKnown,                  MovingOverUncovered], None),
        row(MovingOverUncoveredReplica, Motion, [Unconfirmed,       UncoveredAgain,        AbsorbedIndeterminate,      MovingOverUncovered], None),
        row(Unconfirmed,                Scene,  [Unconfirmed,       UncoveredAgain,        UncoveredReplica,           MovingOverUncovered], Some([Background, Absorbed])),
    ]
};
