//! Gathering the frames that each choice of pictures needs, as the recordings go by.

use super::choice::Choice;
use super::thumbnail::{Still, Thumbnail};
use crate::summarize::{Episode, Review};
use crate::video::VideoFrame;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};
use std::{rc::Rc, time::Duration};

/// The most cards with pictures, of those that the summary slows for and of the others. More would
/// make a page that a phone cannot open.
const MAX_CHOSEN: usize = 1000;
const MAX_OTHERS: usize = 300;
/// The picture of the whole scene is the emptiest frame in this time from the start.
const SCENE_SEARCH: Duration = Duration::from_secs(60);

pub struct Picture {
    /// Its card's place among the episodes. The picture of the whole scene has none.
    pub card: Option<usize>,
    pub caption: &'static str,
    pub frame: u64,
    pub thumbnail: Thumbnail,
}

/// A choice, and the frames that have come for it.
struct Pending {
    card: Option<usize>,
    choice: Choice,
    stills: HashMap<u64, Rc<Still>>,
}

pub struct Pictures {
    pending: Vec<Pending>,
    /// For each frame that is still needed, the places in `pending` of those that need it.
    wanted: BTreeMap<u64, Vec<usize>>,
    longest_side: usize,
}

impl Pictures {
    pub fn plan(review: Review<'_>, episodes: &[Episode<'_>]) -> Self {
        let (chosen, others): (Vec<_>, Vec<_>) =
            (0..episodes.len()).partition(|&card| episodes[card].is_chosen(review.pace));
        let spread = |cards: Vec<usize>, most: usize| {
            let step = cards.len().div_ceil(most).max(1);
            cards.into_iter().step_by(step)
        };
        let cards = spread(chosen, MAX_CHOSEN).chain(spread(others, MAX_OTHERS));
        let choices = cards.flat_map(|card| {
            Choice::all_of(review, &episodes[card]).into_iter().map(move |it| (Some(card), it))
        });
        let pending = choices.chain([(None, scene(review))]);
        let pending: Vec<_> = pending
            .map(|(card, choice)| Pending { card, choice, stills: HashMap::new() })
            .collect();

        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for (place, Pending { choice, .. }) in pending.iter().enumerate() {
            choice.frames().for_each(|frame| wanted.entry(frame).or_default().push(place));
        }
        wanted.values_mut().for_each(Vec::dedup);
        let longest_side = match pending.len() {
            ..200 => 800,
            200..800 => 480,
            _ => 320,
        };
        Self { pending, wanted, longest_side }
    }

    pub fn frames_needed(&self) -> impl Iterator<Item = u64> + '_ {
        self.wanted.keys().copied()
    }

    /// Takes a frame, and returns the pictures that were waiting for no later one.
    pub fn show(&mut self, number: u64, frame: &VideoFrame) -> Result<Vec<Picture>> {
        let Some(places) = self.wanted.remove(&number) else { return Ok(Vec::new()) };
        let (still, mut pictures) = (Rc::new(Still::new(frame)?), Vec::new());
        for place in places {
            let Pending { card, choice, stills } = &mut self.pending[place];
            stills.insert(number, Rc::clone(&still));
            if choice.frames().max() == Some(number) {
                let stills = std::mem::take(stills);
                for (caption, frame) in choice.decide(|it| stills[&it].patch(choice.bounds)) {
                    let thumbnail = stills[&frame].around(choice.bounds, self.longest_side)?;
                    pictures.push(Picture { card: *card, caption, frame, thumbnail });
                }
            }
        }
        Ok(pictures)
    }
}

fn scene(review: Review<'_>) -> Choice {
    let (shares, from) = (review.index.foreground(), review.pace.from);
    let first = review.frame_at(from);
    // Of equals, the last is taken, since nothing is foreground in a video's first frame.
    let frames = (first..=review.frame_by(from.saturating_add(SCENE_SEARCH))).rev();
    let emptiest = frames.min_by(|&a, &b| shares[a as usize].total_cmp(&shares[b as usize]));
    Choice::fixed("Scene", emptiest.unwrap_or(first), review.size_at(first).rect())
}
