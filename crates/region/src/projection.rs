//! Projection split: where the sums of a region's columns or rows show it to be two things.

/// The place of the deepest valley in `counts` that leaves a sum of `least` or more on each side, and
/// its floor as a share of the lower of the peaks beside it.
///
/// ```
/// assert_eq!(stillwatch_region::deepest_valley(&[9, 8, 2, 4, 1], 3), Some((2, 0.5)));
/// ```
pub fn deepest_valley(counts: &[u32], least: u32) -> Option<(usize, f32)> {
    let floors = (1..counts.len().saturating_sub(1)).filter_map(|cut| {
        let sides = [&counts[..cut], &counts[cut + 1..]];
        let peak = sides.iter().filter_map(|side| side.iter().max()).min()?;
        let enough = sides.iter().all(|side| side.iter().sum::<u32>() >= least.max(1));
        enough.then(|| (cut, counts[cut] as f32 / *peak as f32))
    });
    floors.min_by(|a, b| a.1.total_cmp(&b.1))
}
