//! One page that works offline: a player, an activity timeline and the events.
//!
//! Pictures are written into it as they are met, so none is held in memory.

mod data;
mod thumbnail;

use crate::console;
use crate::output::Destination;
use crate::summarize::Review;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{self, Path};
use stillwatch::summarize::Event;
use thumbnail::Wanted;

/// A video up to this size goes into the page. A larger one would be slow to open, and is linked.
const MAX_EMBEDDED_BYTES: u64 = 32 << 20;

pub struct Report<'a> {
    review: Review<'a>,
    events: Vec<&'a Event>,
    /// With the earliest last.
    wanted: Vec<Wanted>,
    /// Where each event's box is in its pictures, once one has been made.
    outlines: Vec<Option<[f32; 4]>>,
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

impl<'a> Report<'a> {
    pub fn create(review: Review<'a>, destination: Destination) -> Result<Self> {
        let covered = review.index.events().iter().filter(|it| review.pace.covers_event(it));
        let events: Vec<_> = covered.collect();
        let (wanted, outlines) = (thumbnail::wanted(review, &events), vec![None; events.len()]);
        let mut out = destination.open().with_context(|| destination.failure())?;
        let page = include_str!("page.html").replace("/* style */", include_str!("page.css"));
        out.write_all(page.as_bytes()).with_context(|| destination.failure())?;
        Ok(Self { review, events, wanted, outlines, out, destination })
    }

    pub fn last_frame_needed(&self) -> Option<u64> {
        self.wanted.first().map(|wanted| wanted.frame)
    }

    /// Takes the source's next frame, and any pictures that are wanted of it.
    pub fn show(&mut self, number: u64, frame: &VideoFrame) -> Result<()> {
        while let Some(Wanted { event, side, .. }) = self.wanted.pop_if(|it| it.frame == number) {
            let (jpeg, outline) = thumbnail::around(self.events[event].bounds, frame)?;
            self.outlines[event] = Some(outline);
            self.embed(&format!("{side}-{event}"), &jpeg[..])?;
        }
        Ok(())
    }

    /// Completes the page. `video` is where the summary is now, and the name that it will have.
    pub fn finish(mut self, video: Option<(&Path, &Path)>) -> Result<Destination> {
        let mut link = None;
        match video {
            Some((_, name)) if !plays_in_browsers(name) => {
                console::note("the report has no player, which needs a summary in .mp4 or .mov");
            }
            Some((file, _)) if fs::metadata(file)?.len() <= MAX_EMBEDDED_BYTES => {
                self.embed("summary", File::open(file)?)?;
            }
            Some((_, name)) => {
                console::note(format!(
                    "the report links to {}; keep them together",
                    name.display()
                ));
                link = Some(relative_url(self.destination.working_path(), name)?);
            }
            None => {}
        }
        let data = data::describe(self.review, &self.events, &self.outlines, link);
        // Without this character, no name can end the element or start a comment in it.
        let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
        let script = include_str!("page.js");
        write!(self.out, "<script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">\n{script}</script>\n")
            .and_then(|()| self.out.flush())
            .with_context(|| self.destination.failure())?;
        Ok(self.destination)
    }

    /// Adds `bytes` as Base64, for the page's script to find by `id`.
    fn embed(&mut self, id: &str, mut bytes: impl Read) -> Result<()> {
        let mut write = || {
            write!(self.out, "<script type=\"text/plain\" id=\"{id}\">")?;
            let mut encoder = EncoderWriter::new(&mut self.out, &BASE64_STANDARD);
            io::copy(&mut bytes, &mut encoder)?;
            writeln!(encoder.finish()?, "</script>")
        };
        write().with_context(|| self.destination.failure())
    }
}

fn plays_in_browsers(video: &Path) -> bool {
    let extension = video.extension().unwrap_or_default();
    !video.is_dir() && ["mp4", "m4v", "mov"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}

/// The address of `video`, whose folder exists, as seen from `page`.
fn relative_url(page: &Path, video: &Path) -> io::Result<String> {
    let video = path::absolute(video)?;
    let folder = fs::canonicalize(video.parent().unwrap_or(&video))?;
    let (from, to) =
        (page.parent().unwrap_or(page), folder.join(video.file_name().unwrap_or_default()));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".to_owned());
    let down = to.iter().skip(shared).map(|name| {
        percent_encode(name.as_encoded_bytes(), &const { NON_ALPHANUMERIC.remove(b'.') })
            .to_string()
    });
    Ok(up.chain(down).collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linked_video_is_found_from_the_page_whatever_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let root = fs::canonicalize(folder.path()).unwrap();
        fs::create_dir(root.join("a b")).unwrap();
        let url = |page: &str, video: &str| relative_url(&root.join(page), &root.join(video));
        assert_eq!(url("r.html", "#1 50%.mp4").unwrap(), "%231%2050%25.mp4");
        assert_eq!(url("pages/r.html", "a b/../a b/é.mp4").unwrap(), "../a%20b/%C3%A9.mp4");
    }
}
