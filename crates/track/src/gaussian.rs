//! The Gaussian curve, which the trackers evaluate thousands of times a frame.

/// Within 0.02 of exp(-d/2) for a squared distance d, in a few multiplications.
#[inline]
pub fn gaussian(squared_distance: f32) -> f32 {
    let root = (1.0 - squared_distance / 32.0).max(0.0);
    let fourth = (root * root) * (root * root);
    (fourth * fourth) * (fourth * fourth)
}
