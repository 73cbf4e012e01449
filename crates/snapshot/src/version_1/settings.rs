//! The settings of version 1, which named every key and no preset.

use crate::Setting;
use crate::cursor::Cursor;
use crate::error::Flaw;
use alloc::vec::Vec;

/// Each preset's name, the place in this list of the one that it starts from, and what it changes.
const PRESETS: [(&str, Option<usize>, &str); 7] = [
    (
        "default",
        None,
        "sensitivity=0.5 alarm_after=30 absorb_after=0 min_area=0 max_area=0 frame_rate=25 \
         warm_up=2 threads=1 reduction=1 analysis_pixels=0 modes=3 per_channel=false \
         learning_time=20 foreground_learning_time=200 slow_learning=mask training_time=5 \
         learning_interval=0.64 background_share=0.75 prior=0.05 threshold=2.7 \
         chroma_threshold=2.7 chroma_weight=4 brightness_noise=0.04 min_sigma=3.5 \
         min_chroma_sigma=2.3 max_sigma=10 initial_sigma=0 sigma_span=0 shadow_ratio=0.4 \
         highlight_ratio=1.7 cone_radius=0.5 cone_slope=0.04 texture_check=true \
         displacement_check=true stabilise=true follow_light=true follow_restlessness=true \
         cube=false vote_radius=1 vote_share=0.5 closing_radius=2 largest_hole=0.03 \
         smoothing_radius=2 scale_filters=true static_model=timers short_learning_time=10 \
         ghost_test=true chamfer_ratio=1.5 motion=true motion_delay=0.5 motion_hold=2 \
         motion_columns=22 motion_rows=18 tracking=false track_memory=3 track_clusters=true \
         track_colours=true track_perspective=true excuse_people=true probability=false \
         depth=false",
    ),
    (
        "embedded",
        Some(0),
        "reduction=2 analysis_pixels=130000 modes=2 cone_radius=0.25 cone_slope=0.03",
    ),
    (
        "sgmm",
        Some(0),
        "modes=5 learning_time=40 slow_learning=none training_time=40 background_share=0.6 \
         threshold=3 chroma_weight=2 brightness_noise=0 min_sigma=6 max_sigma=45 sigma_span=3 \
         shadow_ratio=0.85 highlight_ratio=1.1 cone_radius=1 cone_slope=0 texture_check=false \
         displacement_check=false stabilise=false follow_light=false follow_restlessness=false \
         vote_radius=2 closing_radius=0 largest_hole=0 smoothing_radius=0 scale_filters=false \
         static_model=off motion=false",
    ),
    (
        "sgmm-sod",
        Some(2),
        "learning_time=100 training_time=2 learning_interval=0.32 background_share=0.65 \
         brightness_noise=0.04 min_sigma=3.5 static_model=complementary",
    ),
    ("dual", Some(3), "static_model=dual ghost_test=false"),
    (
        "cube",
        Some(6),
        "per_channel=true foreground_learning_time=8 slow_learning=streak threshold=3.291 \
         chroma_threshold=2.807 min_sigma=2 shadow_ratio=0.7 highlight_ratio=1.3 cone_radius=0 \
         cone_slope=0.02 cube=true",
    ),
    (
        "classic",
        Some(2),
        "prior=0 threshold=2.5 initial_sigma=11 sigma_span=0 shadow_ratio=1 highlight_ratio=1",
    ),
];

/// The value of `key` in the preset at `place`. Zones' keys have none.
fn preset_value(place: usize, key: &str) -> Option<&'static str> {
    let (_, base, changes) = PRESETS[place];
    let own = changes.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    own.or_else(|| preset_value(base?, key))
}

pub struct Settings<'a>(Vec<[&'a str; 2]>);

impl<'a> Settings<'a> {
    pub fn read(input: &mut Cursor<'a>) -> Result<Self, Flaw> {
        let mut pairs = Vec::new();
        for _ in 0..input.u32()? {
            let mut text = || str::from_utf8(input.counted()?).map_err(|_| Flaw::Setting);
            pairs.push([text()?, text()?]);
        }
        Ok(Self(pairs))
    }

    /// A key that is missing has its default.
    pub fn text(&self, key: &str) -> &'a str {
        let saved = self.0.iter().find(|pair| pair[0] == key).map(|pair| pair[1]);
        saved.or_else(|| preset_value(0, key)).unwrap_or_default()
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.text(key) == "true"
    }

    pub fn number(&self, key: &str, most: usize) -> Result<usize, Flaw> {
        let number = self.text(key).parse().ok().filter(|&number| number <= most);
        number.ok_or(Flaw::Setting)
    }

    /// The name of the zone at this place in the list.
    pub fn zone(&self, place: usize) -> Option<&'a str> {
        let names = self
            .0
            .iter()
            .filter_map(|[key, _]| key.strip_prefix("zone.")?.strip_suffix(".polygon"));
        { names }.nth(place)
    }

    /// The preset that the fewest settings differ from, and those settings.
    pub fn split(&self) -> (&'static str, Vec<Setting>) {
        let changes = |place| {
            self.0.iter().filter(move |&&[key, value]| preset_value(place, key) != Some(value))
        };
        let place = (0..PRESETS.len()).min_by_key(|&place| changes(place).count()).unwrap_or(0);
        let setting = |&[key, value]: &[&str; 2]| Setting { key: key.into(), value: value.into() };
        (PRESETS[place].0, changes(place).map(setting).collect())
    }
}
