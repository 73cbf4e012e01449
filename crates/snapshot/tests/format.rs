//! What is written is read back, and regions change their scale.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stillwatch_snapshot::{Error, Grid, Mixture, Mode, Object, Region, Snapshot, State, Writer};

fn state(width: u32, height: u32) -> State {
    State { width, height, scale: 1, ..State::default() }
}

fn written(state: &State, more: impl FnOnce(&mut Writer<'_>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut sink = |part: &[u8]| bytes.extend_from_slice(part);
    let mut writer = Writer::new(state, &mut sink);
    more(&mut writer);
    writer.finish().unwrap();
    bytes
}

#[test]
fn a_coarser_cell_has_the_mean_colour_of_what_it_covers() {
    let frame = Grid::new(5, 3, 1);
    let fine =
        Region::from_fn(frame, &|x, y| x > 0 && y < 2, Some(&|x, _| [10 * x as u8, 128, 128]));
    let coarse = fine.resampled(frame.at_scale(2));
    assert_eq!(coarse.runs, [0, 3]);
    assert_eq!(coarse.colours, [10, 128, 128, 25, 128, 128, 40, 128, 128]);
    assert_eq!(coarse.resampled(frame).runs, [0, 10]);
}

#[test]
fn shrinking_coarsens_the_largest_region_and_spares_the_small() {
    let mut state = state(400, 300);
    let object = |side| Object {
        pixels: Region::from_fn(state.grid(1), &|x, y| x.max(y) < side, Some(&|_, _| [9; 3])),
        ..Object::default()
    };
    state.objects = vec![object(20), object(300)];
    state.shrink_to(20_000);
    assert_eq!([0, 1].map(|at| state.objects[at].pixels.scale), [1, 4]);
    assert!(written(&state, |_| ()).len() < 20_100);
}

#[test]
fn a_region_that_leaves_its_frame_or_lacks_colours_is_refused() {
    for (runs, colours) in [(vec![10, 3], vec![]), (vec![1], vec![]), (vec![0, 2], vec![0; 3])] {
        let bytes =
            written(&State { ignored: Region { scale: 1, runs, colours }, ..state(4, 3) }, |_| ());
        assert_eq!(Snapshot::open(&bytes).err(), Some(Error::Corrupt("impossible region")));
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn modes_read_back(pixels in prop::collection::vec(prop::collection::vec(prop::array::uniform8(-1..2_i16), 0..=8), 12)) {
        let bytes = written(&state(4, 3), |writer| writer.mixture(Mixture::Depth, &|x, y, out| {
            let modes = &pixels[4 * y + x];
            out[..modes.len()].copy_from_slice(modes);
            modes.len()
        }));
        let (snapshot, mut read) = (Snapshot::open(&bytes).unwrap(), Vec::<Vec<Mode>>::new());
        snapshot.mixture(Mixture::Depth, &mut |_, _, modes| read.push(modes.to_vec())).unwrap();
        prop_assert!(read == pixels && !snapshot.has(Mixture::Colour));
    }

    #[test]
    fn a_cache_reads_back_unless_it_is_too_long(runs in prop::collection::vec((any::<u8>(), 0..16_u32), 1..40)) {
        let parts: Vec<_> = runs.iter().map(|&(byte, power)| vec![byte; 3 << power]).collect();
        let bytes = written(&state(1, 1), |writer| {
            writer.begin_cache(7);
            parts.iter().for_each(|part| writer.cache(part));
        });
        let (snapshot, cache) = (Snapshot::open(&bytes).unwrap(), parts.concat());
        prop_assert!(snapshot.has_cache(7) && !snapshot.has_cache(8));
        prop_assert!(snapshot.cache(cache.len() - 1) == Ok(None));
        prop_assert!(bytes.len() < 2000 + cache.len() / 100);
        prop_assert!(snapshot.cache(cache.len()) == Ok(Some(cache)));
    }
}
