//! `stillwatch setup`: one page that works offline, in which zones and lines are drawn.

mod config_file;
mod survey;

use crate::analysis::{self, Recorder};
use crate::input::{Input, Timing};
use crate::output::{Destination, jpeg, refuse_clashes};
use crate::video::{VideoFrame, timecode};
use crate::{console, span, text};
use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use config_file::ConfigFile;
use serde_json::json;
use std::io::Write;
use std::path::{self, PathBuf};
use std::time::Duration;
use stillwatch::{Config, Detector, MAX_LINES, MAX_ZONE_CORNERS, MAX_ZONES};
use survey::Survey;

#[derive(clap::Args)]
pub struct Args {
    /// A camera's URL, a .url file that holds one, or any video that `detect` takes
    input: PathBuf,
    /// The page to write
    #[arg(long, value_name = "PAGE.html")]
    out: PathBuf,
    /// A config file to start from. The page keeps its settings and comments
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// How long to watch for the heat map. Ctrl-C ends it early [default: 1m of a live stream, or
    /// 10m of a recording]
    #[arg(long, value_name = "TIME", value_parser = span::time)]
    watch: Option<Duration>,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = [&args.input].into_iter().chain(&args.config).map(PathBuf::as_path);
    refuse_clashes(&Vec::from_iter(inputs), &[&args.out])?;
    let file = match &args.config {
        Some(path) => ConfigFile::parse(&text::read(path, 1)?)
            .with_context(|| format!("in {}", path.display()))?,
        None => ConfigFile::default(),
    };
    let destination = Destination::file(&args.out)?;

    let mut input = Input::open(&args.input, Timing::default())?;
    let minutes = if input.camera().is_some() { 1 } else { 10 };
    let watch =
        args.watch.unwrap_or(Duration::from_secs(60 * minutes)).max(Duration::from_nanos(1));
    console::note(format!("watching for up to {}", timecode(watch)));
    // The map must show all activity, also where the file's own zones would hide it.
    let mut detector = Detector::new(input.stream().layout, Config::default())?;
    let config_name = args.config.as_ref().and_then(|path| path.file_name());
    let page = Page {
        source: input
            .camera()
            .or(input.name().rsplit(path::is_separator).find(|it| !it.is_empty()))
            .unwrap_or_default()
            .to_owned(),
        config_name: config_name.map_or("stillwatch.toml".into(), |it| it.display().to_string()),
        file,
        survey: Survey::default(),
        destination,
    };
    analysis::run_span(&mut input, &mut detector, vec![Box::new(page)], Duration::ZERO..watch)
}

struct Page {
    source: String,
    config_name: String,
    file: ConfigFile,
    survey: Survey,
    destination: Destination,
}

impl Page {
    fn write(&self) -> Result<()> {
        let picture = self.survey.picture().context("no frame has come")?;
        let size = picture.layout().size();
        let (across, down) = picture.appearance.pixel_aspect.unwrap_or((1, 1));
        let url = |kind, bytes: Vec<u8>| {
            format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes))
        };
        let data = json!({
            "source": self.source,
            "configName": self.config_name,
            "size": [size.width, size.height],
            "pixelAspect": f64::from(across) / f64::from(down),
            "watched": self.survey.watched().as_secs_f64(),
            "picture": url("jpeg", jpeg(picture, 90)?),
            "heat": url("png", self.survey.heat_map()?),
            "limits": {"zone": MAX_ZONES, "line": MAX_LINES, "points": MAX_ZONE_CORNERS},
            "warning": self.file.config.check_places(size).err().map(|it| it.to_string()),
            "settings": self.file.settings,
            "shapes": self.file.shapes(size),
        });
        // Without this character, no name can end the element or start a comment in it.
        let data = data.to_string().replace('<', "\\u003c");
        let page = include_str!("page.html").replace("/* style */", include_str!("page.css"));
        let script = [include_str!("shapes.js"), include_str!("editor.js")].join("\n");
        let mut out = self.destination.open()?;
        write!(
            out,
            "{page}<script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">\n{script}</script>\n"
        )?;
        Ok(out.flush()?)
    }
}

impl Recorder for Page {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        self.survey.add(frame, detector);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        self.write().with_context(|| self.destination.failure())?;
        Ok(Some(self.destination))
    }
}
