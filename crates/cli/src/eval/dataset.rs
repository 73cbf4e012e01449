//! Several methods on a whole CDnet data set: category averages and ranks.

use super::masks::{self, LABELS};
use crate::console;
use anyhow::{Context, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use stillwatch_metrics::{Measure, Scores, average_ranks, ranks_across_categories};

/// One method's results.
#[derive(Default, Serialize)]
pub struct Standing {
    method: String,
    videos: BTreeMap<String, Scores>,
    categories: BTreeMap<String, Scores>,
    overall: Scores,
    average_rank: f64,
    rank_across_categories: f64,
}

/// The videos up to `depth` folders below `root`, as paths from it.
fn find_videos(root: &Path, below: &Path, depth: usize) -> Vec<PathBuf> {
    if root.join(below).join(LABELS).is_dir() {
        return vec![below.to_owned()];
    }
    let entries = root.join(below).read_dir().into_iter().flatten().flatten().filter(|_| depth > 0);
    entries.flat_map(|entry| find_videos(root, &below.join(entry.file_name()), depth - 1)).collect()
}

fn videos(root: &Path) -> Vec<PathBuf> {
    find_videos(root, Path::new(""), 2)
}

/// Whether `truth` holds CDnet videos, or categories of them.
pub fn is_dataset(truth: &Path) -> bool {
    !truth.join(LABELS).is_dir() && !videos(truth).is_empty()
}

/// A method's masks for one video: a folder or a file at the same place as in the data set.
fn masks_of(method: &Path, video: &Path) -> Result<PathBuf> {
    let folder = method.join(video);
    ["", "mkv", "y4m"]
        .into_iter()
        .map(|extension| folder.with_added_extension(extension))
        .find(|path| path.exists())
        .with_context(|| format!("there are no masks at {}", folder.display()))
}

pub fn score(methods: &[&PathBuf], truth: &Path) -> Result<Vec<Standing>> {
    let videos = if is_dataset(truth) { videos(truth) } else { Vec::new() };
    let mut standings = Vec::new();
    for method in methods {
        let mut standing = Standing { method: method.display().to_string(), ..Standing::default() };
        let mut categories: BTreeMap<String, Vec<Scores>> = BTreeMap::new();
        for video in &videos {
            let scores = masks::count(&masks_of(method, video)?, &truth.join(video))?.scores();
            let category = video.parent().unwrap_or(video).display().to_string();
            categories.entry(category).or_default().push(scores);
            standing.videos.insert(video.display().to_string(), scores);
        }
        if videos.is_empty() {
            categories.insert(String::new(), vec![masks::count(method, truth)?.scores()]);
        }
        standing.categories =
            categories.into_iter().map(|(name, videos)| (name, Scores::mean(&videos))).collect();
        standing.overall = Scores::mean(&Vec::from_iter(standing.categories.values().copied()));
        standings.push(standing);
    }

    let across_methods = |category| standings.iter().map(|it| it.categories[category]).collect();
    let categories: Vec<Vec<_>> = standings[0].categories.keys().map(across_methods).collect();
    let overall: Vec<_> = standings.iter().map(|standing| standing.overall).collect();
    let ranks = average_ranks(&overall).into_iter().zip(ranks_across_categories(&categories));
    for (standing, ranks) in standings.iter_mut().zip(ranks) {
        (standing.average_rank, standing.rank_across_categories) = ranks;
    }
    Ok(standings)
}

pub fn table(standings: &[Standing]) -> String {
    let row = |name: &str, scores: &Scores| {
        let cells = Measure::CDNET.iter().map(|&measure| super::cell(&scores[measure].into()));
        [format!("  {name}")].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let block = |standing: &Standing| {
        let names = Measure::CDNET.iter().map(|measure| measure.name());
        let mut rows = vec![[""].into_iter().chain(names).map(String::from).collect()];
        let parts = standing.videos.iter().chain(&standing.categories);
        rows.extend(
            parts.filter(|(name, _)| !name.is_empty()).map(|(name, scores)| row(name, scores)),
        );
        rows.push(row("overall", &standing.overall));
        let Standing { method, average_rank, rank_across_categories, .. } = standing;
        let ranks = match standings.len() {
            1 => String::new(),
            _ => format!(
                ": average rank {average_rank:.2}, across categories {rank_across_categories:.2}"
            ),
        };
        format!("{method}{ranks}\n{}", console::table(&rows))
    };
    standings.iter().map(block).collect::<Vec<_>>().join("\n\n")
}
