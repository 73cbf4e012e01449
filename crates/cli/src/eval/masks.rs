//! One video's masks against its truth.

use crate::console::{self, Progress};
use crate::input::{Input, Levels, Timing, list_images, read_image};
use crate::video::VideoFrame;
use crate::{interrupt, text};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::ops::RangeInclusive;
use std::path::Path;
use stillwatch::{PixelFormat, Size};
use stillwatch_metrics::Confusion;

/// The folder of labelled frames within a CDnet video's folder.
pub const LABELS: &str = "groundtruth";
/// CDnet's label for a pixel that is not scored.
const OUTSIDE: u8 = 85;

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

/// The pixels that CDnet's `ROI.bmp` leaves out of the score, which are black in it.
fn unscored_pixels(video_folder: &Path, size: Size) -> Result<Vec<usize>> {
    let (path, [mut image, mut grey]) =
        (video_folder.join("ROI.bmp"), <[VideoFrame; 2]>::default());
    if !path.is_file() {
        return Ok(Vec::new());
    }
    read_image(&path, Levels::default(), &mut image)?;
    if image.layout().size() != size {
        let (name, given) = (path.display(), image.layout().size());
        console::note(format!("warning: {name} is {given}, not {size}, and is passed over"));
        return Ok(Vec::new());
    }
    grey.convert(&image, PixelFormat::Gray8)?;
    Ok((0..size.area()).filter(|&at| grey.data()[at] == 0).collect())
}

/// The number in the name of a folder's first image, such as 470 for `bin000470.png`.
fn first_number(folder: &Path) -> Option<u64> {
    let paths = list_images(folder).ok()?;
    paths
        .first()?
        .file_stem()?
        .to_str()?
        .trim_start_matches(|c: char| !c.is_ascii_digit())
        .parse()
        .ok()
}

pub fn count(masks: &Path, truth: &Path) -> Result<Confusion> {
    let video_folder =
        if truth.ends_with(LABELS) { truth.parent().unwrap_or(truth) } else { truth };
    let scored = scored_frames(video_folder)?;
    let labels = video_folder.join(LABELS);
    // Results may cover the scored frames alone.
    let first =
        first_number(masks).filter(|first| (1..=*scored.start()).contains(first)).unwrap_or(1);
    let mut masks = Input::open(masks, Timing::default())?;
    let mut truth = Input::open(if labels.is_dir() { &labels } else { truth }, Timing::default())?;
    let names = [masks.name().to_owned(), truth.name().to_owned()];

    let progress = Progress::new(truth.stream().duration);
    let (mut confusion, mut greys) = (Confusion::default(), <[VideoFrame; 2]>::default());
    let unscored = unscored_pixels(video_folder, truth.stream().layout.size())?;
    (1..first).try_for_each(|_| truth.next().map(drop))?;
    for number in first.. {
        let pair = [masks.next()?, truth.next()?];
        let [Some(mask), Some(label)] = pair else {
            ensure!(!interrupt::requested(), "stopped before the end, so there is no score");
            let longer = pair.iter().position(Option::is_some);
            let damage = Vec::from_iter([masks, truth].iter().filter_map(Input::damage));
            damage.iter().for_each(|it| console::note(format!("warning: {it}")));
            let covers_scored = longer == Some(1) && number > *scored.end() && damage.is_empty();
            let Some(longer) = longer.filter(|_| !covers_scored) else { break };
            bail!(
                "{} ends after {} frames, but {} goes on",
                names[1 - longer],
                number - if longer == 1 { first } else { 1 },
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
            let labels = greys[1].data_mut();
            unscored
                .iter()
                .for_each(|&at| labels.get_mut(at).into_iter().for_each(|it| *it = OUTSIDE));
            confusion.add(greys[0].data(), greys[1].data());
        }
        progress.advance_to(label.time);
    }
    Some(confusion).filter(|confusion| confusion.total() > 0).with_context(|| {
        format!("{} labels no pixel as background (0) or foreground (255)", names[1])
    })
}
