//! Finds the word that a mistyped one was meant to be.

/// The candidate closest to `word`, if it is within about one slip per three letters.
/// Letter case is no distance at all.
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
        let slips = distance(word.as_bytes(), candidate.as_bytes());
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

/// Edits between two words, where swapping neighbours counts as one.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let width = b.len() + 1;
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    let mut table = vec![0; (a.len() + 1) * width];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            let at = i * width + j;
            table[at] = i.max(j);
            if i > 0 && j > 0 {
                let replace = table[at - width - 1] + usize::from(!same(i, j));
                table[at] = replace.min(table[at - 1] + 1).min(table[at - width] + 1);
            }
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                table[at] = table[at].min(table[at - 2 * width - 2] + 1);
            }
        }
    }
    table[table.len() - 1]
}
