//! Saving, loading and refusing state.

use std::time::Duration;
use stillwatch_compute::{Block, Corrupt, Persist, Reader, persist};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Light {
    #[default]
    Day,
    Night,
}
persist!(
    enum Light {
        Day,
        Night,
    }
);

#[derive(Debug, PartialEq)]
struct Stage {
    light: Light,
    since: Option<Duration>,
    gains: [f32; 2],
    blocks: Box<[Block]>,
    list: Vec<i64>,
    cursor: usize,
}
persist!(Stage { light, since, gains, blocks, list, cursor } valid |stage| stage.cursor <= stage.list.len());

fn fresh() -> Stage {
    let (blocks, list) = ([Block::default(); 2].into(), Vec::with_capacity(3));
    Stage { light: Light::Day, since: None, gains: [0.0; 2], blocks, list, cursor: 0 }
}

fn used() -> Stage {
    let (since, blocks) =
        (Some(Duration::new(86_400 * 400, 7)), [Block([-3; 32]), Block([9; 32])].into());
    Stage {
        light: Light::Night,
        since,
        gains: [0.5, -2.0],
        blocks,
        list: vec![i64::MIN, 4],
        cursor: 2,
    }
}

fn saved(value: &impl Persist) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.save(&mut bytes);
    bytes
}

#[test]
fn state_replaces_whatever_was_there() {
    for (mut stage, original) in [(fresh(), used()), (used(), fresh())] {
        let bytes = saved(&original);
        let mut reader = Reader(&bytes);
        stage.load(&mut reader).unwrap();
        assert_eq!((stage, reader.0.len()), (original, 0));
    }
}

#[test]
fn bytes_are_the_same_on_every_cpu() {
    assert_eq!(saved(&vec![Some(0x0102_u16), None]), [2, 0, 0, 0, 1, 2, 1, 0]);
}

#[test]
fn state_cut_anywhere_is_refused() {
    let bytes = saved(&used());
    for len in 0..bytes.len() {
        assert_eq!(fresh().load(&mut Reader(&bytes[..len])), Err(Corrupt("the state ends early")));
    }
}

#[test]
fn impossible_values_are_refused_by_name() {
    let refusal = |bytes: &[u8]| fresh().load(&mut Reader(bytes)).unwrap_err().0;
    assert_eq!(refusal(&[2]), "unknown Light");
    assert_eq!(refusal(&[0, 2]), "impossible bool");
    assert_eq!(refusal(&saved(&Stage { list: vec![0; 4], ..used() })), "a list is too long");
    assert_eq!(refusal(&saved(&Stage { cursor: 3, ..used() })), "impossible Stage");
}

#[test]
fn a_part_that_the_settings_decide_is_loaded_only_if_built() {
    #[derive(Debug, PartialEq)]
    struct Parts(u8, Option<u8>, Option<u8>);
    persist!(Parts { 0 } if_built { 1, 2 });

    let mut parts = Parts(0, None, Some(0));
    parts.load(&mut Reader(&saved(&Parts(1, None, Some(2))))).unwrap();
    assert_eq!((saved(&parts), parts), (vec![1, 2], Parts(1, None, Some(2))));
}

#[test]
fn any_change_to_a_list_changes_the_layout_of_all_that_hold_it() {
    macro_rules! layout_of {
        ($first:ty, $second:ty, $fields:tt) => {{
            #[allow(dead_code, reason = "only its layout is read")]
            struct Inner { first: $first, second: $second }
            persist!(Inner $fields);
            struct Outer(u8, Option<Box<[Inner]>>);
            persist!(Outer { 0 } if_built { 1 });
            Outer::LAYOUT
        }};
    }
    let layouts = [
        layout_of!(u8, u8, { first, second }),
        layout_of!(u8, u8, { second, first }),
        layout_of!(u8, u8, { first }),
        layout_of!(u8, i8, { first, second }),
        layout_of!(u8, Option<u8>, { first, second }),
        layout_of!(u8, [u8; 2], { first, second }),
        layout_of!(u8, [u8; 3], { first, second }),
    ];
    assert_eq!(std::collections::BTreeSet::from(layouts).len(), layouts.len());
    assert_eq!(layout_of!(u8, u8, { first, second }), layouts[0]);
}
