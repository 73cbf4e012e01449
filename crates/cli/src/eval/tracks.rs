//! MOTChallenge files against each other.

use crate::text;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::path::Path;
use stillwatch_metrics::Bounds;
use stillwatch_metrics::tracks::{self, Sighting};

/// A row, and whether its seventh field is 0, which in the truth means "leave this out".
fn parse_row(line: &str) -> Result<(Sighting, bool)> {
    let number = |field: &str| {
        let number = field.trim().trim_matches('"').parse().ok().filter(|it: &f64| it.is_finite());
        number.with_context(|| {
            format!("{field:?} is not a number; rows are frame,id,x,y,width,height")
        })
    };
    let separator = [';', '\t', ','].into_iter().find(|&it| line.contains(it)).unwrap_or(' ');
    let fields = line
        .trim_end_matches(separator)
        .split(separator)
        .take(7)
        .map(number)
        .collect::<Result<Vec<_>>>()?;
    let [frame, id, x, y, width, height, ref rest @ ..] = fields[..] else {
        bail!("it has {} fields; rows are frame,id,x,y,width,height", fields.len())
    };
    ensure!(
        frame >= 0.0 && frame.fract() == 0.0 && id.fract() == 0.0,
        "its frame or id is not a whole number"
    );
    let sighting =
        Sighting { frame: frame as u64, id: id as i64, bounds: Bounds([x, y, width, height]) };
    Ok((sighting, rest == [0.0]))
}

pub fn score(result: &Path, truth: &Path) -> Result<Value> {
    let reported: Vec<_> = text::parse_lines(result, |line| Ok(parse_row(line)?.0))?;
    let rows = text::parse_lines(truth, parse_row)?.into_iter();
    let wanted: Vec<_> = rows.filter(|(_, is_left_out)| !is_left_out).map(|row| row.0).collect();
    ensure!(!wanted.is_empty(), "{} has no boxes to score against", truth.display());
    let score = tracks::score(&reported, &wanted)?;
    Ok(super::merged([json!({ "mota": score.mota(), "idf1": score.idf1() }), json!(score)]))
}
