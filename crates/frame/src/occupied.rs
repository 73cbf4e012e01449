//! Walking the words of a mask that are not zero.

const GROUP: usize = 32;

/// A walk over the words of a slice that are not zero. The words may be changed along the way.
///
/// Masks are sparse and erratic, so a test of each word would often be mispredicted. This tests 32
/// at a time without branching.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occupied {
    next_group: usize,
    pending: u32,
}

impl Occupied {
    /// The index of the next such word. Each call takes the same slice.
    #[inline(always)]
    pub fn next(&mut self, words: &[u32]) -> Option<usize> {
        while self.pending == 0 {
            let rest = words.get(self.next_group..).filter(|rest| !rest.is_empty())?;
            // A constant length lets the compiler vectorise the usual case.
            self.pending = match rest.first_chunk::<GROUP>() {
                Some(whole) => occupancy(whole),
                None => occupancy(rest),
            };
            self.next_group += GROUP;
        }
        let index = self.next_group - GROUP + self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        Some(index)
    }
}

#[inline(always)]
fn occupancy(words: &[u32]) -> u32 {
    let mut bits = 0;
    for (at, &word) in words.iter().enumerate() {
        bits |= u32::from(word != 0) << at;
    }
    bits
}
