//! One video's masks against its truth.

use crate::console::{self, Progress};
use crate::input::{Input, Timing};
use crate::video::VideoFrame;
use crate::{interrupt, text};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::ops::RangeInclusive;
use std::path::Path;
use stillwatch::PixelFormat;
use stillwatch_metrics::Confusion;

/// The folder of labelled frames within a CDnet video's folder.
pub const LABELS: &str = "groundtruth";

pub fn score(masks: &Path, truth: &Path) -> Result<Value> {
    let confusion = count(masks, truth)?;
    Ok(super::merged([json!(confusion.scores()), json!(confusion)]))
}

/// The frames, counted from 1, that CDnet's `temporalROI.txt` says to score; or else all.
fn scored_frames(video_folder: &Path) -> Result<RangeInclusive<u64>> {
    let path = video_folder.join("temporalROI.txt");
    if !path.is_file() {
        return Ok(1..=u64::MAX);
    }
    let numbers: Result<Vec<u64>, _> =
        text::read(&path, 1)?.split_whitespace().map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[first, last]) => Ok(first..=last),
        _ => bail!("{} should hold the first and the last frame to score", path.display()),
    }
}

pub fn count(masks: &Path, truth: &Path) -> Result<Confusion> {
    let video_folder =
        if truth.ends_with(LABELS) { truth.parent().unwrap_or(truth) } else { truth };
    let scored = scored_frames(video_folder)?;
    let labels = video_folder.join(LABELS);
    let mut masks = Input::open(masks, Timing::default())?;
    let mut truth = Input::open(if labels.is_dir() { &labels } else { truth }, Timing::default())?;
    let names = [masks.name().to_owned(), truth.name().to_owned()];

    let progress = Progress::new(truth.stream().duration);
    let (mut confusion, mut greys) = (Confusion::default(), <[VideoFrame; 2]>::default());
    for number in 1_u64.. {
        let pair = [masks.next()?, truth.next()?];
        let [Some(mask), Some(label)] = pair else {
            ensure!(!interrupt::requested(), "stopped before the end, so there is no score");
            let longer = pair.iter().position(Option::is_some);
            [masks, truth]
                .iter()
                .filter_map(Input::damage)
                .for_each(|it| console::note(format!("warning: {it}")));
            let Some(longer) = longer else { break };
            bail!(
                "{} ends after {} frames, but {} goes on",
                names[1 - longer],
                number - 1,
                names[longer]
            );
        };
        let sizes = [mask, label].map(|frame| frame.layout().size());
        ensure!(
            sizes[0] == sizes[1],
            "{} is {}, but {} is {}",
            names[0],
            sizes[0],
            names[1],
            sizes[1]
        );
        if scored.contains(&number) {
            greys[0].convert(mask, PixelFormat::Gray8)?;
            greys[1].convert(label, PixelFormat::Gray8)?;
            confusion.add(greys[0].data(), greys[1].data());
        }
        progress.advance_to(label.time);
    }
    Some(confusion).filter(|confusion| confusion.total() > 0).with_context(|| {
        format!("{} labels no pixel as background (0) or foreground (255)", names[1])
    })
}
