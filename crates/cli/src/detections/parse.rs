//! Files of detections: MOTChallenge text or JSON Lines.

use crate::{mot, text};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use stillwatch::{Detection, DetectionError, Label, MAX_DETECTIONS, MAX_LOOKS, Size};

/// One line of the file. Frames and pixels count from 0.
struct Line {
    frame: u64,
    area: Option<[usize; 4]>,
    found: Option<Detection>,
}

impl Line {
    fn from_json(line: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Json {
            // Arrays of numbers often write their whole ones as `14.0`.
            frame: f64,
            area: Option<[f64; 4]>,
            #[serde(rename = "box")]
            bounds: Option<[f32; 4]>,
            label: Option<String>,
            score: Option<f32>,
            #[serde(flatten)]
            others: serde_json::Map<String, serde_json::Value>,
        }
        let Json { frame, area, bounds, label, score, others } = serde_json::from_str(line)?;
        let found = match (bounds, label) {
            (Some(bounds), Some(label)) => {
                Some(Detection { bounds, label: Label::new(&label)?, score: score.unwrap_or(1.0) })
            }
            // Boxes under another name must not pass for a frame in which nothing was found.
            (None, None) if score.is_none() && others.is_empty() => None,
            _ => bail!(r#"a detection needs "box": [x, y, width, height] and "label""#),
        };
        let is_whole = |it: &f64| *it >= 0.0 && it.fract() == 0.0;
        ensure!(
            area.iter().flatten().chain([&frame]).all(is_whole),
            r#""frame" and "area" take whole numbers from 0 up"#
        );
        Ok(Self { frame: frame as u64, area: area.map(|it| it.map(|it| it as usize)), found })
    }

    fn from_mot(line: &str) -> Result<Self> {
        let mot::Row { frame, bounds: [x, y, width, height], confidence, .. } =
            mot::Row::parse(line)?;
        // The format gives scores no scale, and writes -1 for none.
        let score = confidence.filter(|&it| it != -1.0).map_or(1.0, |it| it.clamp(0.0, 1.0) as f32);
        let bounds = [x - 1.0, y - 1.0, width, height].map(|it| it as f32);
        Ok(Self {
            frame: frame.checked_sub(1).context("MOTChallenge text counts frames from 1")?,
            area: None,
            found: Some(Detection { bounds, label: Label::PERSON, score }),
        })
    }
}

/// What was found in each examined area of one frame.
pub type Looks = BTreeMap<Option<[usize; 4]>, Vec<Detection>>;

/// The detections in each frame that the file mentions, for a video of `size`.
pub fn read(path: &Path, size: Size) -> Result<BTreeMap<u64, Looks>> {
    let mut frames = BTreeMap::<u64, Looks>::new();
    text::parse_lines(path, |line| {
        ensure!(!line.starts_with('['), "this is a JSON array; write one object on each line");
        let parse = if line.starts_with('{') { Line::from_json } else { Line::from_mot };
        let Line { frame, area, found } = parse(line)?;
        let looks = frames.entry(frame).or_default();
        let found = found.map(|it| DetectionError::check(it, size)).transpose()?;
        looks.entry(area).or_default().extend(found);
        let count: usize = looks.values().map(Vec::len).sum();
        ensure!(count <= MAX_DETECTIONS && looks.len() <= MAX_LOOKS, DetectionError::TooMany);
        Ok(())
    })?;
    Ok(frames)
}
