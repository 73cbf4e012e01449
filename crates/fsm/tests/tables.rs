//! The 32-pixel machines against their tables, read one pixel at a time.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::{Persist, Reader};
use stillwatch_fsm::complementary::{self, Action};
use stillwatch_fsm::dual::{self, Shows, State, TABLE, VOTES};

/// Each frame's two masks, matches and resets. Inputs last a while, so that votes are completed.
fn frames() -> impl Strategy<Value = Vec<[u32; 4]>> {
    let word = || prop_oneof![1 => Just(0), 4 => any::<u32>()];
    let rare =
        any::<[u32; 4]>().prop_map(|words| words.into_iter().fold(!0, |all, word| all & word));
    prop::collection::vec(([word(), word(), word()], rare, 1..7_usize), 1..40).prop_map(|spells| {
        spells
            .into_iter()
            .flat_map(|([long, short, same], reset, len)| {
                (0..len).map(move |frame| [long, short, same, if frame == 0 { reset } else { 0 }])
            })
            .collect()
    })
}

fn bit(word: u32, lane: usize) -> bool {
    word >> lane & 1 == 1
}

fn column(long_term: u32, short_term: u32, lane: usize) -> usize {
    2 * usize::from(bit(long_term, lane)) + usize::from(bit(short_term, lane))
}

fn reloaded<T: Persist + Default>(value: &T) -> T {
    let mut bytes = Vec::new();
    value.save(&mut bytes);
    Reader(&bytes).read().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_complementary_machine_follows_its_table(frames in frames()) {
        let (mut machine, mut states) = (complementary::Machine::default(), [complementary::State::Background; 32]);
        for [long_term, short_term, _, reset] in frames {
            machine = reloaded(&machine);
            machine.reset(reset);
            let actions = machine.step(long_term, short_term);
            for (lane, state) in states.iter_mut().enumerate() {
                let before = if bit(reset, lane) { Default::default() } else { *state };
                let row = complementary::TABLE.iter().find(|row| row.0 == before).unwrap();
                let (next, action) = row.1[column(long_term, short_term, lane)];
                *state = next;
                prop_assert_eq!(machine.state(lane), next);
                prop_assert!(complementary::TABLE.iter().all(|row| bit(machine.pixels_in(row.0), lane) == (row.0 == next)));
                prop_assert_eq!(bit(actions.heal, lane), action == Action::Heal);
                prop_assert_eq!(bit(actions.propagate_and_drop, lane), action == Action::PropagateAndDrop);
            }
        }
    }

    #[test]
    fn the_dual_machine_follows_its_table(frames in frames()) {
        let row = |state| TABLE.iter().find(|row| row.state == state).unwrap();
        let (mut machine, mut pixels) = (dual::Machine::default(), [(State::Background, [0; 2]); 32]);
        for [long_term, short_term, same, reset] in frames {
            machine = reloaded(&machine);
            machine.reset(reset);
            let (mut asked, mut needed) = (false, false);
            let stores = machine.step(long_term, short_term, || { asked = true; same });
            for (lane, (state, votes)) in pixels.iter_mut().enumerate() {
                if bit(reset, lane) {
                    (*state, *votes) = Default::default();
                }
                let input = column(long_term, short_term, lane);
                prop_assert_eq!(bit(stores.from_long_term, lane), *state == State::Background && input == 1);
                prop_assert_eq!(bit(stores.from_short_term, lane), matches!((*state, input), (State::Background, 2 | 3) | (State::LastKnown, 0 | 3)));
                *state = row(*state).next[input];
                let side = usize::from(!bit(same, lane));
                votes[side] += 1;
                needed |= row(*state).vote.is_some();
                match row(*state).vote {
                    None => *votes = [0; 2],
                    Some(next) if votes[side] == VOTES => (*state, *votes) = (next[side], [0; 2]),
                    Some(_) => {}
                }
                prop_assert_eq!(machine.state(lane), *state);
                prop_assert!(bit(machine.pixels_in(*state), lane));
                prop_assert_eq!(bit(machine.foreground(), lane), row(*state).shows != Shows::Scene);
                prop_assert_eq!(bit(machine.at_rest(), lane), row(*state).shows == Shows::Object);
            }
            prop_assert_eq!(asked, needed);
        }
    }
}

#[test]
fn a_static_pixel_is_propagated_once_however_many_pass_in_front() {
    let mut machine = complementary::Machine::default();
    let inputs = [(1, 1), (1, 0), (1, 1), (1, 0), (1, 1), (1, 0), (0, 0), (0, 0)];
    let actions = inputs.map(|(long_term, short_term)| machine.step(long_term, short_term));
    assert_eq!(actions.map(|actions| actions.propagate_and_drop), [0, 1, 0, 0, 0, 0, 0, 0]);
    assert_eq!(actions.map(|actions| actions.heal), [0, 0, 0, 0, 0, 0, 1, 0]);
}

#[test]
fn a_replica_differs_from_its_state_in_one_transition() {
    for replica in &TABLE[16..22] {
        let name = format!("{:?}", replica.state).replace("Replica", "");
        let original = TABLE.iter().find(|row| format!("{:?}", row.state) == name).unwrap();
        let differing = (0..4).filter(|&input| original.next[input] != replica.next[input]);
        assert_eq!(
            differing.map(|input| original.next[input]).collect::<Vec<_>>(),
            [replica.state]
        );
        assert_eq!(original.shows, replica.shows);
    }
}

/// A machine whose pixel 0 is in the state of this number.
fn load(number: usize) -> Result<dual::Machine, stillwatch_compute::Corrupt> {
    let mut bytes = Vec::new();
    std::array::from_fn::<u32, 11, _>(|bit| (number >> bit & 1) as u32).save(&mut bytes);
    Reader(&bytes).read()
}

#[test]
fn an_unknown_state_is_refused() {
    assert!((0..32).all(|number| load(number).is_ok() == (number < TABLE.len())));
}

#[test]
fn no_state_stays_foreground_over_a_last_known_background_that_a_model_knows() {
    for (number, (long_term, short_term)) in
        (0..TABLE.len()).flat_map(|number| [(0, 0), (0, 1), (1, 0)].map(|input| (number, input)))
    {
        let mut machine = load(number).unwrap();
        for _ in 0..=VOTES {
            machine.step(long_term, short_term, || 1);
        }
        assert_eq!(machine.foreground(), 0, "from {:?}", TABLE[number].state);
    }
}
