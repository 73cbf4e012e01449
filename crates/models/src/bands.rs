//! Going through the bands of several models side by side.

/// Each of `items`, and then `None` for ever: the bands of a model that may be absent.
pub fn optional<T>(items: Option<impl Iterator<Item = T>>) -> impl Iterator<Item = Option<T>> {
    items.into_iter().flatten().map(Some).chain(core::iter::repeat_with(|| None))
}
