//! MOTChallenge files against each other.

use crate::{mot::Row, text};
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;
use stillwatch_metrics::Bounds;
use stillwatch_metrics::tracks::{self, Sighting};

const PEDESTRIAN: f64 = 1.0;
/// A person on a vehicle, a static person, a distractor and a reflection.
const DISTRACTORS: [f64; 4] = [2.0, 7.0, 8.0, 12.0];
/// MOT20 makes a vehicle without a motor, such as a pram, a distractor too.
const MOT20_DISTRACTOR: f64 = 6.0;

fn sighting(row: &Row) -> Sighting {
    Sighting { frame: row.frame, id: row.id, bounds: Bounds(row.bounds) }
}

pub fn score(result: &Path, truth: &Path, mot20: bool) -> Result<Value> {
    let reported = text::parse_lines(result, |line| Ok(sighting(&Row::parse(line)?)))?;
    let rows = text::parse_lines(truth, Row::parse)?;
    let is_scored =
        |row: &&Row| row.confidence != Some(0.0) && row.class.is_none_or(|it| it == PEDESTRIAN);
    let wanted = Vec::from_iter(rows.iter().filter(is_scored).map(sighting));
    ensure!(!wanted.is_empty(), "{} has no boxes to score against", truth.display());

    let distracts = |class| DISTRACTORS.contains(&class) || mot20 && class == MOT20_DISTRACTOR;
    let distractors = rows.iter().filter(|row| row.class.is_some_and(distracts));
    let distractors: HashSet<_> = distractors.map(|row| (row.frame, row.id)).collect();
    let annotated = Vec::from_iter(rows.iter().map(sighting));
    let reported = tracks::without_distractors(&reported, &annotated, |it| {
        distractors.contains(&(it.frame, it.id))
    })?;
    let score = tracks::score(&reported, &wanted)?;
    Ok(super::merged([json!({ "mota": score.mota(), "idf1": score.idf1() }), json!(score)]))
}
