//! `stillwatch detect`: masks, an overlay and events from a video.

use crate::analysis::Recorder;
use crate::archive::{Series, times};
use crate::detections::DetectionFile;
use crate::input::{Input, LiveOptions, Timing};
use crate::output::{Content, VideoTarget, refuse_clashes};
use crate::record::{
    EventFormat, EventLog, IndexLog, MaskVideo, OnvifLog, OverlayVideo, TrackLog, index_settings,
};
use crate::video::Rate;
use crate::{evidence, pictures, settings, span, state};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A video file, a folder of images, a URL such as rtsp://camera/stream, a .url file that holds
    /// one, or - for standard input; or several recordings from one camera, or a folder of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write a mask for each frame: .y4m, lossless .mkv, a folder of PNG files, or - for Y4M
    #[arg(long, value_name = "OUT")]
    masks: Option<PathBuf>,
    /// Write the video with the foreground, boxes and timers drawn in: .mp4, .mov, .mkv, .gif,
    /// .y4m, a folder of PNG files, or - for Y4M
    #[arg(long, value_name = "OUT")]
    overlay: Option<PathBuf>,
    /// Write events as JSON Lines, as they happen; - is standard output
    #[arg(long, value_name = "OUT")]
    events: Option<PathBuf>,
    /// The camera's name, for its events to carry [default: a live stream's host, or its .url file's name]
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    #[command(flatten)]
    evidence: evidence::Args,
    /// Turn tracking on, and write tracks as MOTChallenge text; - is standard output
    #[arg(long, value_name = "OUT")]
    tracks: Option<PathBuf>,
    /// Write ONVIF metadata, as one line of XML for each frame; - is standard output
    #[arg(long, value_name = "OUT")]
    onvif: Option<PathBuf>,
    /// Take an object detector's boxes: MOTChallenge text, or JSON Lines with labels
    #[arg(long, value_name = "FILE")]
    detections: Option<PathBuf>,
    /// Write an index as it goes, from which `summarize --index` needs no second analysis
    #[arg(long, value_name = "OUT")]
    index: Option<PathBuf>,
    /// Take frames to come at this rate, whatever the input says: for images and raw streams
    #[arg(long, value_name = "RATE")]
    frame_rate: Option<Rate>,
    #[command(flatten)]
    span: span::Args,
    #[command(flatten)]
    live: LiveOptions,
    #[command(flatten)]
    times: times::Args,
    #[command(flatten)]
    settings: settings::Args,
    #[command(flatten)]
    pictures: pictures::Args,
    #[command(flatten)]
    state: state::Args,
}

pub fn run(args: &Args) -> Result<()> {
    let span = args.span.span()?;
    let (mut config, restored) = args.state.restore(&args.settings)?;
    config.tracking |= args.tracks.is_some();
    config.detections |= args.detections.is_some();
    let series = Series::find(&args.inputs, &args.times)?;
    let inputs =
        args.inputs.iter().map(PathBuf::as_path).chain(series.iter().flat_map(Series::files));
    let inputs = inputs.chain(args.settings.file()).chain(args.pictures.files());
    let outputs =
        [&args.masks, &args.overlay, &args.events, &args.tracks, &args.onvif, &args.index]
            .into_iter()
            .chain([&args.evidence.evidence])
            .flat_map(Option::as_deref);
    let (inputs, outputs) = (
        inputs.chain(args.state.input()).chain(args.detections.as_deref()),
        outputs.chain(args.state.save.as_deref()),
    );
    refuse_clashes(&Vec::from_iter(inputs), &Vec::from_iter(outputs))?;
    let saver = args.state.saver()?;
    let masks =
        args.masks.as_ref().map(|path| VideoTarget::new(path, Content::Masks)).transpose()?;
    let overlay =
        args.overlay.as_ref().map(|path| VideoTarget::new(path, Content::Pictures)).transpose()?;

    let timing = Timing::Own(Rate::from_per_second(config.frame_rate.into()));
    let timing = args.frame_rate.map_or(timing, Timing::Fixed);
    let mut input = match &series {
        Some(series) => series.open(timing),
        None => Input::open_with(&args.inputs[0], timing, args.live),
    }?;
    let stream = input.stream();
    let mut detector = state::detector(restored, stream.layout, config)?;
    args.pictures.apply(&mut detector, stream)?;

    let (size, mut recorders) = (stream.layout.size(), Vec::<Box<dyn Recorder>>::new());
    if let Some(path) = &args.detections {
        recorders.push(Box::new(DetectionFile::read(path, &detector)?));
    }
    if let Some(target) = masks {
        recorders.push(Box::new(MaskVideo::new(target.create(size, stream.rate)?)));
    }
    if let Some(target) = overlay {
        recorders.push(Box::new(OverlayVideo::new(target.create(size, stream.rate)?)));
    }
    let format = EventFormat {
        camera: args.camera.as_deref().or(input.camera()).map(String::from),
        evidence: args.evidence.evidence.clone(),
    };
    // Before the events, so that whoever reads an alarm finds its pictures there.
    if let Some(evidence) = args.evidence.recorder(stream.layout, &format)? {
        recorders.push(Box::new(evidence));
    }
    if let Some(path) = &args.onvif {
        recorders.push(Box::new(OnvifLog::new(args.state.log(path)?, format.camera.as_deref())?));
    }
    if let Some(path) = &args.events {
        recorders.push(Box::new(EventLog::new(args.state.log(path)?, format)?));
    }
    if let Some(path) = &args.tracks {
        recorders.push(Box::new(TrackLog::new(args.state.log(path)?)?));
    }
    if let Some(path) = &args.index {
        let settings = index_settings(detector.config(), &args.pictures, args.frame_rate)?;
        let mut log = IndexLog::create(Some(path), settings)?;
        // The frames of a series name their own recordings.
        series.is_none().then(|| log.begin(&args.inputs[0], &input)).transpose()?;
        recorders.push(Box::new(log));
    }
    state::run(saver, &mut input, &mut detector, recorders, span)
}
