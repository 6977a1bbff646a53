//! Finds the word that a mistyped one was meant to be.

/// The candidate closest to `word`, if it is within about one typing error per three letters.
/// Letter case is ignored.
pub fn near_miss<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(word, &mut candidates.into_iter())
}

fn closest<'a>(word: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut best = None;
    let mut allowed = (word.len() / 3).clamp(1, 3);
    for candidate in candidates {
        // Nothing that we suggest is longer than Kafka's longest topic name.
        if candidate.len() > 255 || word.len().abs_diff(candidate.len()) > allowed {
            continue;
        }
        let slips = distance(word, candidate);
        if slips == 0 {
            return Some(candidate);
        }
        if slips <= allowed {
            best = Some(candidate);
            allowed = slips - 1;
        }
    }
    best
}

/// Edits between two words, where swapping neighbours counts as one. They are counted in bytes, as
/// the words' lengths are, so that two names in kanji do not pass for slips of each other.
fn distance(a: &str, b: &str) -> usize {
    let bytes =
        |word: &str| -> String { word.to_ascii_lowercase().bytes().map(char::from).collect() };
    strsim::osa_distance(&bytes(a), &bytes(b))
}
