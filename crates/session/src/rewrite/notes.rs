//! Leaves a speaker's notes out of a script that an audience gets.

use super::{keep, rewrite};

/// The script without the `notes=` of its captions. The run is the same.
pub fn without_speaker_notes(script: &str) -> String {
    let is_notes =
        |word: &str| word.split_once('=').is_some_and(|it| it.0.eq_ignore_ascii_case("notes"));
    let mut drop_notes = |words: &mut Vec<String>| {
        // The caption itself comes first, whatever it says.
        if words[0].eq_ignore_ascii_case("say") && words.len() > 2 {
            let options = words.split_off(2);
            words.extend(options.into_iter().filter(|word| !is_notes(word)));
        }
    };
    rewrite(script, &mut drop_notes, keep)
}
