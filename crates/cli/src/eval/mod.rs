//! `stillwatch eval`: scores a result against the truth.

mod dataset;
mod events;
mod masks;
mod tracks;

use crate::console;
use crate::video::Rate;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Masks (a video or a folder), events (JSON Lines) or tracks (MOTChallenge text)
    result: PathBuf,
    /// For masks, a video, a CDnet folder or a whole CDnet data set; for events, a .json file of
    /// labels; for tracks, a .txt or .csv file
    truth: PathBuf,
    /// Print JSON, not a table
    #[arg(long)]
    json: bool,
    /// Another method's masks, to rank against as CDnet does
    #[arg(long, value_name = "MASKS")]
    rival: Vec<PathBuf>,
    /// The alarm time with which the events were detected [default: the detector's]
    #[arg(long, value_name = "SECONDS")]
    alarm_after: Option<f64>,
    /// The frame rate of the labelled video [default: that of the video that the labels name]
    #[arg(long, value_name = "RATE")]
    frame_rate: Option<Rate>,
    /// Score tracks by the rules of MOT20, in which class 6 is a distractor too
    #[arg(long)]
    mot20: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let extension = args.truth.extension().map(|it| it.to_string_lossy().to_lowercase());
    let is_text = matches!(extension.as_deref(), Some("json" | "txt" | "csv"));
    ensure!(!is_text || args.rival.is_empty(), "--rival ranks masks, and not events or tracks");
    let figures = match extension.as_deref() {
        Some("json") => events::score(&args.result, &args.truth, args.alarm_after, args.frame_rate),
        _ if is_text => tracks::score(&args.result, &args.truth, args.mot20),
        _ if args.rival.is_empty() && !dataset::is_dataset(&args.truth) => {
            masks::score(&args.result, &args.truth)
        }
        _ => {
            let methods: Vec<_> = [&args.result].into_iter().chain(&args.rival).collect();
            let standings = dataset::score(&methods, &args.truth)?;
            return match args.json {
                true => console::print(serde_json::to_string(&standings)?),
                false => console::print(dataset::table(&standings)),
            };
        }
    }?;
    let rows = figures.as_object().into_iter().flatten();
    let rows: Vec<_> = rows.map(|(name, figure)| vec![name.clone(), cell(figure)]).collect();
    console::print(if args.json { figures.to_string() } else { console::table(&rows) })
}

fn cell(figure: &Value) -> String {
    match figure.as_f64() {
        Some(fraction) if figure.is_f64() => format!("{fraction:.4}"),
        Some(_) => figure.to_string(),
        None => "undefined".into(),
    }
}

/// The members of several JSON objects, as one.
fn merged<const N: usize>(objects: [Value; N]) -> Value {
    Value::Object(objects.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect())
}
