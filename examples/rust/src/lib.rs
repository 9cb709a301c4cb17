//! A small text library to measure.

/// The number of words in `text`.
pub fn count(text: &str) -> usize {
    text.split_whitespace().count()
}

/// The last of the longest words in `text`.
pub fn longest(text: &str) -> Option<&str> {
    text.split_whitespace().max_by_key(|word| word.len())
}
