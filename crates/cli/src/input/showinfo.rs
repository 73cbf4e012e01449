//! What ffmpeg's log says about the raw frames that it sends.
//!
//! No container that ffmpeg writes carries both true timestamps and a size that changes, but its
//! `showinfo` filter logs both. ffmpeg's threads write into each other's lines, so each fact is
//! looked for anywhere in a line, and never by the line's prefix.

use super::Header;
use crate::video::Rate;
use std::time::Duration;
use stillwatch::{Layout, PixelFormat, Range};

/// Converts what is not 8-bit 4:2:0 or grey already, then logs each frame in microseconds.
pub const FILTERS: &str = "format=yuv420p|yuvj420p|nv12|gray,settb=AVTB,showinfo=checksum=0";

#[derive(Clone, Copy, Debug)]
pub struct FrameInfo {
    pub layout: Layout,
    pub range: Range,
    pub timestamp: Option<i64>,
    pub source_changed: bool,
    pub header: Header,
}

#[derive(Default)]
pub struct Parser {
    header: Header,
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
    /// Takes the next line of the log, and returns the frame whose description it ends.
    pub fn line(&mut self, line: &str) -> Option<FrameInfo> {
        if line.contains(" pts_time:") {
            self.pending = self.frame(line).or(self.pending);
        } else if let Some(format) = word_after(line, " pixfmt:") {
            let before = self.source_format.replace(format.into());
            self.source_changed |= before.is_some_and(|before| before != format);
        } else if line.contains("config in time_base:") {
            // A container without a rate offers its clock's instead.
            self.header.rate = word_after(line, "frame_rate:")
                .and_then(|rate| Rate::from_ratio(rate, '/'))
                .filter(|rate| rate.per_second() < 1000.0);
        } else if let Some(duration) = word_after(line, "]   Duration:") {
            self.header.duration = parse_duration(duration);
        }
        let range = line.split_once("color_range:")?.1;
        let mut frame = self.pending.take()?;
        frame.header.is_bt709 = line.contains("color_space:bt709");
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
            _ => return None,
        };
        let (width, height) = word_after(line, " s:")?.split_once('x')?;
        Some(FrameInfo {
            layout: Layout::new(format, width.parse().ok()?, height.parse().ok()?),
            range,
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
[graph 0 input from stream 0:0 @ 0x1] [verbose] w:64 h:48 pixfmt:yuv420p tb:1/90000 fr:10/1
[Parsed_showinfo_2 @ 0x2] [info] config in time_base: 1/1000000, frame_rate: 10/1
[Parsed_showinfo_2 @ 0x2] [info] n:   0 pts:  NOPTS pts_time:NOPTS   pos:  0 fmt:yuv420p sar:1/1 s:64x48 i:P
[Parsed_showinfo_2 @ 0x2] [info] color_range:unknown color_space:unknown
[graph -1 input from stream 0:0 @ 0x3] [verbose] w:96 h:64 pixfmt:yuvj444p tb:1/90000 range:pc
[info]   Stream #0:0n:   0 pts:1300000 pts_time:1.3 duration: 100000 fmt:yuv420p cl:left s:96x64 i:P
: Video: rawvideocolor_range:pc color_space:unknown";
        let mut parser = Parser::default();
        let frames: Vec<_> = log.lines().filter_map(|line| parser.line(line)).collect();
        let facts = |it: &FrameInfo| (it.layout.width, it.range, it.timestamp, it.source_changed);
        assert_eq!(
            frames.iter().map(facts).collect::<Vec<_>>(),
            [(64, Range::Limited, None, false), (96, Range::Full, Some(1_300_000), true)]
        );
        assert_eq!(frames[0].header.rate, Some(Rate { frames: 10, seconds: 1 }));
        assert_eq!(frames[0].header.duration, Some(Duration::from_millis(3_610_500)));
    }
}
