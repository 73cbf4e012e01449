//! Import and export against BT.601 in floating point.

use ndarray::{Array2, Array3, s};
use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_frame::{Frame, Layout, MAX_SCALE, Picture, PixelFormat, PlaneRef, Range, export};

fn import_with(engine: &Engine, frame: &Frame<'_>, scale: usize) -> Picture {
    let layout = frame.layout();
    let mut picture = Picture::new(
        &mut Memory::default(),
        layout.size().reduced(scale),
        layout.format.has_colour(),
    )
    .unwrap();
    picture.import(engine, frame, scale);
    picture
}

fn import(frame: &Frame<'_>, scale: usize) -> Picture {
    import_with(&Engine::default(), frame, scale)
}

/// Bytes between `low` and `high`, half of them at those limits.
fn noise(mut state: u32, low: u8, high: u8) -> impl FnMut() -> u8 {
    move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 23) as i32 - 128).clamp(low.into(), high.into()) as u8
    }
}

fn reference(
    format: PixelFormat,
    range: Range,
    planes: &[PlaneRef<'_>],
    x: usize,
    y: usize,
) -> [f64; 3] {
    use PixelFormat::*;
    let byte = |plane: usize, at: usize, y: usize| {
        f64::from(planes[plane].data[y * planes[plane].stride + at])
    };
    let level =
        |value: f64| if range == Range::Full { value } else { (value - 16.0) * 255.0 / 219.0 };
    let chroma = |value: f64| {
        if range == Range::Full {
            value
        } else {
            (value.clamp(16.0, 240.0) - 128.0) * 255.0 / 224.0 + 128.0
        }
    };
    let ycbcr = |luma, cb, cr| [level(luma), chroma(cb), chroma(cr)];
    let rgb = |step: usize, order: [usize; 3]| {
        let [red, green, blue] = order.map(|channel| level(byte(0, step * x + channel, y)));
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        [luma, 128.0 + (blue - luma) / 1.772, 128.0 + (red - luma) / 1.402]
    };
    let high =
        |plane, at: usize, y| byte(plane, 2 * at + usize::from(cfg!(target_endian = "little")), y);
    let pair = x / 2;
    match format {
        Gray8 => ycbcr(byte(0, x, y), 128.0, 128.0),
        Gray16 => ycbcr(high(0, x, y), 128.0, 128.0),
        Nv12 => ycbcr(byte(0, x, y), byte(1, 2 * pair, y / 2), byte(1, 2 * pair + 1, y / 2)),
        Nv21 => ycbcr(byte(0, x, y), byte(1, 2 * pair + 1, y / 2), byte(1, 2 * pair, y / 2)),
        I420 => ycbcr(byte(0, x, y), byte(1, pair, y / 2), byte(2, pair, y / 2)),
        Yuyv => ycbcr(byte(0, 2 * x, y), byte(0, 4 * pair + 1, y), byte(0, 4 * pair + 3, y)),
        Uyvy => ycbcr(byte(0, 2 * x + 1, y), byte(0, 4 * pair, y), byte(0, 4 * pair + 2, y)),
        Nv16 => ycbcr(byte(0, x, y), byte(1, 2 * pair, y), byte(1, 2 * pair + 1, y)),
        P010 => ycbcr(high(0, x, y), high(1, 2 * pair, y / 2), high(1, 2 * pair + 1, y / 2)),
        Yv12 => ycbcr(byte(0, x, y), byte(2, pair, y / 2), byte(1, pair, y / 2)),
        Yvyu => ycbcr(byte(0, 2 * x, y), byte(0, 4 * pair + 3, y), byte(0, 4 * pair + 1, y)),
        Rgb => rgb(3, [0, 1, 2]),
        Bgr => rgb(3, [2, 1, 0]),
        Rgba => rgb(4, [0, 1, 2]),
        Bgra => rgb(4, [2, 1, 0]),
    }
    .map(|value| value.clamp(0.0, 255.0))
}

fn layouts() -> impl Strategy<Value = Layout> {
    let width = prop_oneof![
        (1..6_usize).prop_map(|blocks| 32 * blocks),
        1..4_usize,
        60..70_usize,
        1..300_usize,
        2040..2120_usize,
        4090..4200_usize
    ];
    (
        prop::sample::select(&PixelFormat::ALL),
        width,
        prop_oneof![1..4_usize, 1..20_usize, 60..70_usize],
    )
        .prop_map(|(format, width, height)| Layout::new(format, width, height.min(40_000 / width)))
}

fn ranges() -> impl Strategy<Value = Range> {
    prop_oneof![Just(Range::Full), Just(Range::Limited)]
}

fn scales() -> impl Strategy<Value = usize> {
    prop_oneof![3 => Just(1), 3 => 2..9_usize, 1 => 9..=MAX_SCALE]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_format_matches_the_equations_on_every_engine(
        layout in layouts(), range in ranges(), scale in scales(), padding in prop_oneof![Just(0), 1..9_usize], seed: u32,
    ) {
        // Values outside the limited range have no one right mean or colour.
        let is_clamped_alone = scale == 1 && layout.format.usual_range() == Range::Limited;
        let mut byte = if range == Range::Full || is_clamped_alone { noise(seed, 0, 255) } else { noise(seed, 16, 235) };
        let buffers: Vec<(Vec<u8>, usize)> = layout.planes().map(|(row, rows)| {
            ((0..(row + padding) * rows - padding).map(|_| byte()).collect(), row + padding)
        }).collect();
        let planes: Vec<_> = buffers.iter().map(|(data, stride)| PlaneRef { data, stride: *stride }).collect();
        let frame = Frame::from_planes(layout, &planes).unwrap().with_range(range);
        let picture = import(&frame, scale);

        // Each rounding costs half a level and the 8-bit factors a little more. Chroma from RGB
        // inherits the errors of its inputs and of luma.
        let is_rgb = layout.format.has_colour() && layout.format.usual_range() == Range::Full;
        let conversion = match (is_rgb, range) {
            (false, Range::Full) => 0.0,
            (false, Range::Limited) => 0.7,
            (true, Range::Full) => 1.4,
            (true, Range::Limited) => 2.0,
        };
        let tolerance = conversion + if scale == 1 { 0.0 } else { 1.3 };
        for y in 0..picture.size().height {
            for x in 0..picture.stride() {
                let cell = stillwatch_frame::Rect::new(x.min(picture.size().width - 1), y, 1, 1).enlarged(scale, layout.size());
                let pixels = cell.rows().flat_map(|y| cell.columns().map(move |x| (x, y)));
                let sums = pixels.map(|(x, y)| reference(layout.format, range, &planes, x, y))
                    .fold([0.0; 3], |sums, pixel| [0, 1, 2].map(|plane| sums[plane] + pixel[plane]));
                for (sum, value) in sums.into_iter().zip(picture.pixel(x, y)) {
                    let expected = sum / cell.area() as f64;
                    prop_assert!((expected - f64::from(value)).abs() <= tolerance, "{value} for {expected} at ({x}, {y})");
                }
            }
        }
        for engine in Level::available().map(Engine::inline).chain(Engine::new(Level::best(), 3)) {
            prop_assert!(import_with(&engine, &frame, scale) == picture, "{engine:?}");
        }
    }

    #[test]
    fn scattered_arrays_give_the_picture_of_packed_ones(layout in layouts(), scale in scales(), seed: u32) {
        let mut byte = noise(seed, 0, 255);
        for (format, channels) in [(PixelFormat::Gray8, 1), (PixelFormat::Bgr, 3), (PixelFormat::Rgba, 4)] {
            let array = Array3::from_shape_simple_fn((layout.height, layout.width, channels), &mut byte);
            for view in [array.view(), array.slice(s![..;-1, .., ..]), array.slice(s![.., ..;-2, ..;-1]), array.view().permuted_axes([1, 0, 2])] {
                let frame = Frame::from_array(format, view).unwrap();
                let packed: Vec<_> = view.iter().copied().collect();
                prop_assert!(import(&frame, scale) == import(&Frame::packed(frame.layout(), &packed).unwrap(), scale));
            }
        }
        let array = Array2::from_shape_simple_fn((layout.height, layout.width), || u16::from_le_bytes([byte(), byte()]));
        for view in [array.view(), array.slice(s![.., ..;-1]), array.t()] {
            let frame = Frame::try_from(view).unwrap();
            let packed: Vec<_> = view.iter().flat_map(|word| word.to_ne_bytes()).collect();
            prop_assert!(import(&frame, scale) == import(&Frame::packed(frame.layout(), &packed).unwrap(), scale));
        }
    }

    #[test]
    fn exported_frames_import_as_they_were(layout in layouts(), range in ranges(), padding in 0..5_usize) {
        // Colours that RGB can hold, with the same chroma in each square of four pixels.
        let pixel = |x: usize, y: usize| {
            let chroma = |step: usize| if layout.format.has_colour() { 100 + (x / 2 * step + y / 2 * 3) % 56 } else { 128 };
            [60 + (x * 7 + y * 13) % 130, chroma(5), chroma(11)].map(|value| value as u8)
        };
        let stride = layout.packed_stride() + padding;
        let mut buffer = vec![1; (stride + 4) * (layout.height + 1) * 2];
        export(layout, range, &mut buffer, stride, pixel).unwrap();
        prop_assert!(buffer[layout.packed_stride()..stride].iter().all(|&byte| byte == 1));
        let picture = import(&Frame::strided(layout, &buffer, stride).unwrap().with_range(range), 1);
        for (x, y) in (0..layout.height).flat_map(|y| (0..layout.width).map(move |x| (x, y))) {
            prop_assert!(picture.pixel(x, y).into_iter().zip(pixel(x, y)).all(|(a, b)| a.abs_diff(b) <= 2));
        }
    }
}

#[test]
fn flat_greys_are_exact_at_every_scale() {
    for (format, grey) in [PixelFormat::Gray8, PixelFormat::Bgr]
        .into_iter()
        .flat_map(|format| [0, 1, 127, 254, 255].map(|grey| (format, grey)))
    {
        let layout = Layout::new(format, 131, 65);
        let bytes = vec![grey; layout.packed_len()];
        for scale in 1..=MAX_SCALE {
            let picture = import(&Frame::packed(layout, &bytes).unwrap(), scale);
            for (plane, expected) in picture.planes().into_iter().zip([grey, 128, 128]) {
                assert!(
                    plane.iter().all(|&value| value == expected),
                    "{format} {grey} at scale {scale}"
                );
            }
        }
    }
}

#[test]
fn the_bit_depth_chooses_the_bits_and_larger_samples_are_white() {
    let array = ndarray::arr2(&[[0_u16, 512, 1023, 60_000]]);
    let frame = Frame::try_from(array.view()).unwrap().with_bit_depth(10).unwrap();
    assert_eq!(import(&frame, 1).luma_view(), ndarray::arr2(&[[0, 128, 255, 255]]));
    assert_eq!(import(&frame, 2).luma_view(), ndarray::arr2(&[[64, 255]]));
}

/// A ramp from 20 to 219, as `black + step * level`, with one stuck pixel.
fn ramp(black: u16, step: u16) -> Array2<u16> {
    let level = |(y, x)| 20 + (x + y * 40) as u16 / 10;
    let mut ramp = Array2::from_shape_fn((50, 40), |at| black + step * level(at));
    ramp[[0, 0]] = u16::MAX;
    ramp
}

fn followed(array: &Array2<u16>, window: &mut Option<stillwatch_frame::Window>) -> Array2<u8> {
    import(&Frame::try_from(array.view()).unwrap().following(window), 1).luma_view().to_owned()
}

#[test]
fn the_window_finds_the_bits_in_use() {
    let expected = ramp(0, 1).mapv(|level| level.min(255) as u8);
    for step in [1, 4, 16, 64, 256, 257] {
        assert_eq!(followed(&ramp(0, step), &mut None), expected, "{step}");
    }
}

#[test]
fn a_thermal_scene_is_magnified_with_room_on_both_sides() {
    let levels = followed(&ramp(7800, 2), &mut None);
    let (cold, warm) = (levels[[0, 1]], levels[[49, 39]]);
    assert!(cold > 64 && warm < 192 && warm - cold >= 32, "{cold} to {warm}");
}

#[test]
fn the_window_stays_for_a_hot_object_and_moves_for_a_brighter_scene() {
    let (mut window, mut scene) = (None, ramp(0, 4));
    followed(&Array2::zeros((50, 40)), &mut window);
    assert_eq!(window, None);
    let before = followed(&scene, &mut window);
    scene.slice_mut(s![..8, ..]).fill(9000);
    let after = followed(&scene, &mut window);
    assert_eq!((after[[4, 4]], after.row(30)), (255, before.row(30)));
    assert_eq!(followed(&ramp(0, 16), &mut window), before);
}
