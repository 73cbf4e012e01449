//! What ffmpeg's log says about the raw frames that it sends.
//!
//! No container that ffmpeg writes carries both true timestamps and a size that changes, but its
//! `showinfo` filter logs both. ffmpeg's threads write into each other's lines, so each fact is
//! looked for anywhere in a line, and never by the line's prefix.
//!
//! A file's name and metadata must not pass for such facts. ffmpeg quotes them when it opens the
//! file, and is told to drop them after that. So frames are described only by what follows the
//! filter's first line, and that line is known by a random name which no file can hold.

use super::Header;
use crate::colour::ColourTags;
use crate::ffmpeg::level_and_message;
use crate::video::{Appearance, Rate, parse_aspect};
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;
use stillwatch::{Layout, PixelFormat, Range};

#[derive(Clone, Copy, Debug)]
pub struct FrameInfo {
    pub layout: Layout,
    pub range: Range,
    pub appearance: Appearance,
    pub timestamp: Option<i64>,
    pub source_changed: bool,
    pub header: Header,
}

#[derive(Default)]
pub struct Parser {
    filter_name: String,
    /// Whether the filter has spoken, which is after the last quotation from the file.
    has_begun: bool,
    header: Header,
    has_seen_duration: bool,
    /// The source's format as last logged, and as it was when the filters were last set up.
    logged_format: Option<String>,
    source_format: Option<String>,
    source_changed: bool,
    /// A frame whose range has yet to be logged.
    pending: Option<FrameInfo>,
}

fn word_after<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    Some(line.split_once(key)?.1.split_whitespace().next()?.trim_end_matches(','))
}

fn parse_duration(text: &str) -> Option<Duration> {
    let seconds =
        text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?));
    Duration::try_from_secs_f64(seconds?).ok()
}

impl Parser {
    pub fn new() -> Self {
        let filter_name = format!("showinfo@{:x}", RandomState::new().hash_one(()));
        Self { filter_name, ..Self::default() }
    }

    /// The output options that give the log which this reads. What is not 8-bit 4:2:0 or grey
    /// already is converted, and times are in microseconds.
    pub fn options(&self) -> [String; 6] {
        let formats = "format=yuv420p|yuvj420p|nv12|gray|gray16le";
        let filters =
            format!("{formats},sidedata=delete,settb=AVTB,{}=checksum=0", self.filter_name);
        ["-map_metadata", "-1", "-map_chapters", "-1", "-vf", &filters].map(String::from)
    }

    /// Takes the next line of the log, and returns the frame whose description it ends.
    pub fn line(&mut self, line: &str) -> Option<FrameInfo> {
        if self.has_begun && line.contains(" pts_time:") {
            self.pending = self.frame(line).or(self.pending);
        } else if let Some(format) = word_after(line, " pixfmt:") {
            self.logged_format = Some(format.into());
        } else if line.contains("config in time_base:")
            && (self.has_begun || line.contains(&self.filter_name))
        {
            self.source_changed |= self.has_begun && self.source_format != self.logged_format;
            (self.has_begun, self.source_format) = (true, self.logged_format.clone());
            // A container without a rate offers its clock's instead.
            self.header.rate = word_after(line, "frame_rate:")
                .and_then(|rate| Rate::from_ratio(rate, '/'))
                .filter(|rate| rate.per_second() < 1000.0);
        } else if level_and_message(line).is_some_and(|it| it.1.starts_with("  Duration: ")) {
            // ffmpeg states it once. If a tag imitates that line, neither can be believed.
            let is_first = !std::mem::replace(&mut self.has_seen_duration, true);
            let duration = word_after(line, "Duration:").and_then(parse_duration);
            self.header.duration = duration.filter(|_| is_first);
        }
        let range = line.split_once("color_range:")?.1;
        let mut frame = self.pending.take()?;
        let [matrix, primaries, transfer] = ["color_space:", "color_primaries:", "color_trc:"]
            .map(|key| word_after(line, key).unwrap_or_default());
        if frame.layout.format.has_colour() {
            frame.appearance.colour = ColourTags::from_names(matrix, primaries, transfer);
        }
        match range.get(..2) {
            Some("pc") => frame.range = Range::Full,
            Some("tv") => frame.range = Range::Limited,
            _ => {}
        }
        Some(frame)
    }

    fn frame(&mut self, line: &str) -> Option<FrameInfo> {
        let (format, range) = match word_after(line, " fmt:")? {
            "yuv420p" => (PixelFormat::I420, Range::Limited),
            "yuvj420p" => (PixelFormat::I420, Range::Full),
            "nv12" => (PixelFormat::Nv12, Range::Limited),
            "gray" => (PixelFormat::Gray8, Range::Full),
            "gray16le" => (PixelFormat::Gray16, Range::Full),
            _ => return None,
        };
        let (width, height) = word_after(line, " s:")?.split_once('x')?;
        Some(FrameInfo {
            layout: Layout::new(format, width.parse().ok()?, height.parse().ok()?),
            range,
            appearance: Appearance {
                pixel_aspect: word_after(line, " sar:").and_then(|it| parse_aspect(it, '/')),
                ..Appearance::default()
            },
            timestamp: word_after(line, " pts:")?.parse().ok(),
            source_changed: std::mem::take(&mut self.source_changed),
            header: self.header,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_old_and_new_ffmpeg_describe_frames() {
        let log = "\
[info]   Duration: 01:00:10.50, start: 0.000000, bitrate: 10 kb/s
[info]     comment : config in time_base: pixfmt:nv12
[info]     comment : pts:0 pts_time:0 fmt:gray s:8x8 color_range:pc
[graph 0 input from stream 0:0 @ 0x1] [verbose] w:64 h:48 pixfmt:yuv420p tb:1/90000 fr:10/1
[showinfo@5 @ 0x2] [info] config in time_base: 1/1000000, frame_rate: 10/1
[Parsed_showinfo_2 @ 0x2] [info] n:   0 pts:  NOPTS pts_time:NOPTS   pos:  0 fmt:yuv420p sar:1/1 s:64x48 i:P
[Parsed_showinfo_2 @ 0x2] [info] color_range:unknown color_space:unknown
[graph -1 input from stream 0:0 @ 0x3] [verbose] w:96 h:64 pixfmt:yuvj444p tb:1/90000 range:pc
[showinfo@5 @ 0x4] [info] config in time_base: 1/1000000, frame_rate: 10/1
[info]   Stream #0:0n:   0 pts:1300000 pts_time:1.3 duration: 100000 fmt:yuv420p cl:left s:96x64 i:P
: Video: rawvideocolor_range:pc color_space:unknown";
        let mut parser = Parser { filter_name: "showinfo@5".into(), ..Parser::default() };
        let frames: Vec<_> = log.lines().filter_map(|line| parser.line(line)).collect();
        let facts = |it: &FrameInfo| (it.layout.width, it.range, it.timestamp, it.source_changed);
        assert_eq!(
            frames.iter().map(facts).collect::<Vec<_>>(),
            [(64, Range::Limited, None, false), (96, Range::Full, Some(1_300_000), true)]
        );
        assert_eq!(frames[0].header.rate, Some(Rate { frames: 10, seconds: 1 }));
        assert_eq!(frames[0].header.duration, Some(Duration::from_millis(3_610_500)));
        parser.line("[info]   Duration: 99:00:00");
        assert_eq!(parser.header.duration, None);
    }
}
