//! One page that works offline: a player, a timeline, a heat map and the events.
//!
//! Pictures are written into it as they are chosen, so few are held in memory.

mod choice;
mod data;
mod pictures;
mod thumbnail;

use crate::console;
use crate::output::Destination;
use crate::summarize::{Episode, Review, episodes};
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use data::Figure;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use pictures::{Picture, Pictures};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{self, Path};

/// A video up to this size goes into the page. A larger one would be slow to open, and is linked.
const MAX_EMBEDDED_BYTES: u64 = 32 << 20;

const SCRIPT: &str = concat!(
    include_str!("script/times.js"),
    include_str!("script/player.js"),
    include_str!("script/timeline.js"),
    include_str!("script/cards.js"),
    include_str!("script/places.js"),
    include_str!("script/filters.js"),
    include_str!("script/page.js"),
);

pub struct Report<'a> {
    review: Review<'a>,
    episodes: Vec<Episode<'a>>,
    pictures: Pictures,
    /// For each episode, its pictures so far.
    figures: Vec<Vec<Figure>>,
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

impl<'a> Report<'a> {
    pub fn create(review: Review<'a>, destination: Destination) -> Result<Self> {
        let episodes = episodes(review.index, review.pace);
        let (pictures, figures) =
            (Pictures::plan(review, &episodes), vec![Vec::new(); episodes.len()]);
        let mut out = destination.open().with_context(|| destination.failure())?;
        let page = include_str!("page.html").replace("/* style */", include_str!("page.css"));
        out.write_all(page.as_bytes()).with_context(|| destination.failure())?;
        Ok(Self { review, episodes, pictures, figures, out, destination })
    }

    pub fn frames_needed(&self) -> impl Iterator<Item = u64> + '_ {
        self.pictures.frames_needed()
    }

    /// Takes a frame of the source, later than the last, for any pictures that are wanted of it.
    pub fn show(&mut self, number: u64, frame: &VideoFrame) -> Result<()> {
        for Picture { card, caption, frame, thumbnail } in self.pictures.show(number, frame)? {
            let Some(card) = card else {
                self.embed("scene-picture", &thumbnail.jpeg[..])?;
                continue;
            };
            let id = format!("picture-{card}-{}", self.figures[card].len());
            self.embed(&id, &thumbnail.jpeg[..])?;
            let time = data::seconds(self.review.time_of(frame));
            self.figures[card].push(Figure { id, caption, time, outline: thumbnail.outline });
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
        let data = data::describe(self.review, &self.episodes, &self.figures, link);
        // Without this character, no name can end the element or start a comment in it.
        let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
        write!(self.out, "<script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">\n{SCRIPT}</script>\n")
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
