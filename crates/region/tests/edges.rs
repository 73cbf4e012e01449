//! Edges and distances against versions written cell by cell.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::{Level, Memory};
use stillwatch_frame::{Picture, Rect, Size};
use stillwatch_region::{Distances, Edges, Window};

type Cell = (i32, i32);

fn cells(size: Size) -> impl Iterator<Item = Cell> {
    (0..size.height as i32).flat_map(move |y| (0..size.width as i32).map(move |x| (x, y)))
}

fn around() -> impl Iterator<Item = Cell> {
    cells(Size::new(3, 3)).map(|(x, y)| (x - 1, y - 1))
}

/// The gradient's length, and the step to the later neighbour along it.
fn gradient(picture: &Picture, window: Window, (x, y): Cell) -> (i32, Cell) {
    let sample = |plane: usize, x: i32, y: i32| {
        let Size { width, height } = window.size();
        let (x, y) =
            window.pixel((x.max(0) as usize).min(width - 1), (y.max(0) as usize).min(height - 1));
        i32::from(picture.pixel(x, y)[plane])
    };
    let weight = |offset: i32| 2 - offset.abs();
    let smooth = |plane, x, y| {
        around().map(|(i, j)| weight(i) * weight(j) * sample(plane, x + i, y + j)).sum::<i32>() / 4
    };
    let planes = [(2, 2), (1, 2), (0, 1)].map(|(plane, gain)| {
        let dx: i32 = around().map(|(i, j)| i * weight(j) * smooth(plane, x + i, y + j)).sum();
        let dy: i32 = around().map(|(i, j)| j * weight(i) * smooth(plane, x + i, y + j)).sum();
        let (run, rise) = (dx.abs(), dy.abs());
        let is_slight = |side: i32, other: i32| {
            f64::from(side) <= (f64::from(other) * 22.5_f64.to_radians().tan()).round()
        };
        let step = match (is_slight(rise, run), is_slight(run, rise)) {
            (true, _) => (1, 0),
            (_, true) => (0, 1),
            _ => ((dx * dy).signum(), 1),
        };
        (gain * (run.max(rise) + (run.min(rise) * 45 + 64) / 128), step)
    });
    planes.into_iter().max_by_key(|plane| plane.0).unwrap()
}

fn canny(picture: &Picture, window: Window, low: i32, high: i32) -> Vec<Cell> {
    let gradients: std::collections::BTreeMap<_, _> =
        cells(window.size()).map(|cell| (cell, gradient(picture, window, cell))).collect();
    let length = |cell| gradients.get(&cell).map_or(0, |gradient| gradient.0);
    let ridges = cells(window.size()).filter(|&(x, y)| {
        let (here, (i, j)) = gradients[&(x, y)];
        here > 12 * low && here > length((x - i, y - j)) && here >= length((x + i, y + j))
    });
    let (mut edges, mut weak): (Vec<_>, Vec<_>) =
        ridges.partition(|&cell| length(cell) > 12 * high);
    let mut visited = 0;
    while let Some(&(x, y)) = edges.get(visited) {
        edges
            .extend(weak.extract_if(.., |cell| (cell.0 - x).abs() <= 1 && (cell.1 - y).abs() <= 1));
        visited += 1;
    }
    edges.sort_by_key(|&(x, y)| (y, x));
    edges
}

fn pictures() -> impl Strategy<Value = Picture> {
    let sample = prop_oneof![Just(0), Just(255), any::<u8>()];
    let samples = prop::collection::vec([sample.clone(), sample.clone(), sample], 997);
    (1..70_usize, 1..40_usize, 1..6_usize, any::<bool>(), samples).prop_map(
        |(width, height, grain, colour, samples)| {
            let mut picture =
                Picture::new(&mut Memory::default(), Size::new(width, height), colour).unwrap();
            for (x, y) in cells(picture.size()).map(|(x, y)| (x as usize, y as usize)) {
                picture.set_pixel(x, y, samples[(y / grain * 71 + x / grain) % samples.len()]);
            }
            picture
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edges_and_distances_follow_their_definitions_at_every_level(
        earlier in pictures(), picture in pictures(), corner in 0..4_usize, side in 1..70_usize, low in 0..120_u8, extra in 0..136_u8,
    ) {
        let window = Window::covering(Rect::new(corner, corner, 99, 99).intersection(picture.size().rect()), side);
        let expected = canny(&picture, window, low.into(), (low + extra).into());
        let memory = &mut Memory::default();
        let (mut edges, mut distances) = (Edges::new(memory, side).unwrap(), Distances::new(memory, side).unwrap());
        for level in Level::available() {
            edges.set_level(level);
            edges.find(&earlier, Window::covering(earlier.size().rect(), side), 0, 0);
            distances.measure(&edges);
            edges.find(&picture, window, low, low + extra);
            let found: Vec<_> = cells(window.size()).filter(|&(x, y)| edges.contains(x as usize, y as usize)).collect();
            prop_assert_eq!(&found, &expected);
            prop_assert_eq!(edges.count(), expected.len());
        }
        distances.measure(&edges);
        for (x, y) in cells(window.size()) {
            let steps = expected.iter().map(|edge| ((edge.0 - x).abs(), (edge.1 - y).abs()));
            let nearest = steps.map(|(i, j)| (3 * i.max(j) + i.min(j)) as u16).min();
            prop_assert_eq!(distances.get(x as usize, y as usize), nearest);
        }
    }
}
