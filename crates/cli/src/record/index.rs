//! The index, appended to as the analysis goes.

use crate::analysis::Recorder;
use crate::archive::times::Start;
use crate::input::Input;
use crate::output::Destination;
use crate::video::{Rate, VideoFrame};
use crate::{fingerprint, interrupt, pictures};
use anyhow::{Context, Result};
use std::io::{BufWriter, Write};
use std::path::Path;
use stillwatch::summarize::{IndexWriter, Observation, Source};
use stillwatch::{Config, Detector};

/// All that decides what an analysis finds, as the keys and values that an index keeps.
pub fn index_settings(
    config: &Config,
    pictures: &pictures::Args,
    frame_rate: Option<Rate>,
) -> Result<Vec<(String, String)>> {
    let mut settings: Vec<_> = config.entries().filter(|(key, _)| key != "threads").collect();
    let pictures: Vec<_> = pictures.files().map(fingerprint::of_path).collect::<Result<_>>()?;
    settings.extend((!pictures.is_empty()).then(|| ("scene images".into(), pictures.join(" "))));
    settings.extend(frame_rate.map(|it| ("--frame-rate".into(), it.per_second().to_string())));
    Ok(settings)
}

pub struct IndexLog {
    writer: IndexWriter,
    /// A recording whose first frame is awaited.
    next_source: Option<Source>,
    file: Option<(BufWriter<Box<dyn Write>>, Destination)>,
    copy: Option<Vec<u8>>,
}

impl IndexLog {
    pub fn create(path: Option<&Path>, settings: Vec<(String, String)>) -> Result<Self> {
        let open = |path| -> Result<_> {
            let destination = Destination::live(path)?;
            Ok((destination.open().with_context(|| destination.failure())?, destination))
        };
        let file = path.map(open).transpose()?;
        Ok(Self { writer: IndexWriter::new(settings), next_source: None, file, copy: None })
    }

    /// Also keeps the bytes in memory, for [`close`](Self::close) to return.
    pub fn with_copy(self) -> Self {
        Self { copy: Some(Vec::new()), ..self }
    }

    /// Notes that the next frames come from `input`, which was opened from `path`.
    pub fn begin(&mut self, path: &Path, input: &Input) -> Result<()> {
        let stream = input.stream();
        let mut source = Source::new(input.name(), stream.layout.size(), stream.rate.per_second());
        if fingerprint::is_stored(path) {
            source.fingerprint = fingerprint::of_path(path)?;
            // A report is passed on, and the folders of its maker are nobody's business.
            source.name = path.file_name().map_or(source.name, |it| it.to_string_lossy().into());
        }
        self.next_source = Some(source);
        Ok(())
    }

    /// Notes that the next frames are of `source`.
    pub fn begin_source(&mut self, source: &Source) {
        self.writer.begin_source(source);
    }

    pub fn push(&mut self, observation: &Observation) -> Result<()> {
        self.writer.push(observation);
        append(&self.writer.take(), &mut self.file, &mut self.copy)
    }

    /// A recorder that leaves the index open.
    pub fn part(&mut self) -> Box<dyn Recorder + '_> {
        Box::new(Part(self))
    }

    /// Marks the index as complete if it `is_whole`, and returns the copy and the file.
    pub fn close(mut self, is_whole: bool) -> Result<(Vec<u8>, Option<Destination>)> {
        self.flush()?;
        if is_whole {
            append(&self.writer.finish(), &mut self.file, &mut self.copy)?;
        }
        Ok((self.copy.unwrap_or_default(), self.file.map(|(_, destination)| destination)))
    }

    fn flush(&mut self) -> Result<()> {
        self.writer.flush();
        append(&self.writer.take(), &mut self.file, &mut self.copy)
    }
}

fn append(
    bytes: &[u8],
    file: &mut Option<(impl Write, Destination)>,
    copy: &mut Option<Vec<u8>>,
) -> Result<()> {
    copy.iter_mut().for_each(|copy| copy.extend(bytes));
    let Some((out, destination)) = file.as_mut().filter(|_| !bytes.is_empty()) else {
        return Ok(());
    };
    out.write_all(bytes).and_then(|()| out.flush()).with_context(|| destination.failure())
}

impl Recorder for IndexLog {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        let awaited = self.next_source.take();
        if let Some(source) = &frame.recording {
            self.begin_source(source);
        } else if let Some(mut source) = awaited {
            let start = frame
                .utc
                .and_then(|utc| Start::new(&utc.to_zoned_datetime(jiff::tz::TimeZone::system())));
            Start::assign(start, &mut source);
            if source.fingerprint.is_empty() {
                source.fingerprint = fingerprint::of_first_frame(frame);
            }
            self.begin_source(&source);
        }
        self.push(&detector.observation())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(self.close(!interrupt::requested())?.1)
    }

    fn abandon(mut self: Box<Self>) -> Result<Option<Destination>> {
        self.flush()?;
        Ok(self.file.map(|(_, destination)| destination))
    }
}

struct Part<'a>(&'a mut IndexLog);

impl Recorder for Part<'_> {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        self.0.record(frame, detector)
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        self.0.flush().map(|()| None)
    }
}
