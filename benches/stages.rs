//! Each stage at each vector level, on a 640×360 scene with three walkers.
#![allow(missing_docs, reason = "criterion's macros make a public function")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::time::Duration;
use stillwatch_adapt::{
    DisplacementCheck, DynamicBackground, Illumination, Sighting, Stabiliser, Survey, TextureCheck,
};
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_frame::{Bitmap, Picture, PixelFormat, Rect, Size};
use stillwatch_gmm_core::{Cone, Gate, Mixture, Observation, Params, Segmentation, Shape, Turn};
use stillwatch_region::{Chamfer, Cleaner, Components, RankFilter, Recipe};
use stillwatch_scene::{Actor, Scene};

const SIZE: Size = Size::new(640, 360);

fn stages(criterion: &mut Criterion) {
    let walker = |index: i32| {
        Actor::walker(45, 120).at(100 + 170 * index, 150 + 30 * index).shadow(0.7).during(1.0..9.0)
    };
    let scene = (0..3).map(walker).fold(Scene::new(SIZE, 1), Scene::with);
    let (memory, turn) = (&mut Memory::default(), Turn::whole(Duration::from_millis(40)));
    let cone =
        Some(Cone { darkest: 0.4, brightest: 1.15, radius: 0.5, slope: 0.04, on_grey: false });
    let params = Params { cone, learning_time: 1e4, training_time: 0.0, ..Params::default() };

    for level in Level::available() {
        let engine = &Engine::inline(level);
        let mut group = criterion.benchmark_group(level.name());
        group.throughput(Throughput::Elements(SIZE.area() as u64));
        let mut time = |name: &str, stage: &mut dyn FnMut()| {
            _ = group.bench_function(name, |bencher| bencher.iter(&mut *stage))
        };

        let [mut background, mut picture] =
            [(); 2].map(|()| Picture::new(memory, SIZE, true).unwrap());
        background.import(engine, &scene.render_clean(0.0).i420().frame(), 1);
        picture.import(engine, &scene.render(2.0).i420().frame(), 1);
        for format in PixelFormat::ALL {
            let frame = scene.render(2.0).encode(format, format.usual_range());
            let mut out = Picture::new(memory, SIZE, format.has_colour()).unwrap();
            time(&format!("import {format}"), &mut || out.import(engine, &frame.frame(), 1));
        }

        let (seen, mut masks) =
            (Observation::of(&picture), Segmentation::new(memory, SIZE).unwrap());
        let mut mixture = Mixture::new(memory, SIZE, Shape::default(), params).unwrap();
        mixture.start(engine, &background);
        mixture.classify(engine, seen, &mut masks);
        let (raw, mut mask) = (masks.foreground.clone(), Bitmap::new(memory, SIZE).unwrap());
        let mut scratch = masks.clone();
        time("classify", &mut || mixture.classify(engine, seen, &mut scratch));
        time("learn every band", &mut || mixture.learn(engine, seen, turn, Gate::default()));

        let mut stabiliser = Stabiliser::default();
        time("stabilise", &mut || _ = stabiliser.find_shift(engine, &picture, &background));
        time("survey", &mut || {
            _ = std::hint::black_box(Survey::take(engine, &picture, &background, None, f32::MAX))
        });
        let (survey, mut light) = (
            &Survey::take(engine, &picture, &background, None, f32::MAX),
            Illumination::new(memory, SIZE).unwrap(),
        );
        let sighting = Sighting {
            picture: &picture,
            blind: None,
            hidden: &mask,
            survey,
            elapsed: turn.frame_time(),
            recoloured: false,
        };
        time("illumination", &mut || _ = light.estimate(engine, sighting, &background, &masks));
        let mut texture = TextureCheck::new(memory, SIZE).unwrap();
        time("texture check", &mut || {
            texture.apply(engine, &picture, &background, 0.0, 1.0, &mut masks)
        });
        let mut displacement = DisplacementCheck::new(memory, SIZE).unwrap();
        time("displacement check", &mut || {
            _ = displacement.apply(engine, &picture, &background, &raw)
        });

        time("median", &mut || RankFilter::majority(2).vote(engine, &raw, &mut mask));
        let recipe = Recipe {
            vote_radius: 1,
            vote_share: 0.5,
            closing_radius: 3,
            largest_hole: 5000,
            smoothing_radius: 3,
        };
        let mut cleaner = Cleaner::new(memory, SIZE).unwrap();
        time("clean-up", &mut || cleaner.clean(engine, &raw, recipe, &mut mask));
        let mut dynamic = DynamicBackground::new(memory, SIZE).unwrap();
        time("dynamic background", &mut || dynamic.update(engine, &raw, &mask, turn, 1.0));
        let mut components = Components::new(memory, SIZE, 48).unwrap();
        time("components", &mut || components.label(&mask, 20));
        let (mut chamfer, bounds) =
            (Chamfer::new(memory, 48).unwrap(), Rect::new(100, 150, 45, 120));
        chamfer.set_level(level);
        time("chamfer", &mut || {
            _ = std::hint::black_box(chamfer.measure(&picture, &background, &mask, bounds))
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(300));
    targets = stages
}
criterion_main!(benches);
