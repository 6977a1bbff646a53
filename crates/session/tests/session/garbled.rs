//! Lines with words swapped, dropped or made extreme are refused or run, and never panic.

use highwater_engine::ids::NoteId;
use highwater_engine::random::Random;
use highwater_session::{Session, Verdict};
use highwater_wording as wording;

const SAMPLES: [&str; 7] = [
    include_str!("../../../../tests/transcripts/topics.hw"),
    include_str!("../../../../tests/transcripts/configs.hw"),
    include_str!("../../../../tests/transcripts/reassignment.hw"),
    include_str!("../../../../tests/transcripts/quorum.hw"),
    include_str!("../../../../tests/transcripts/warnings.hw"),
    include_str!("../../../../tests/scenarios/admin/add-and-remove-broker.hw"),
    include_str!("../../../../tests/scenarios/disks/foreign-disk.hw"),
];

const ODD: [&str; 12] =
    ["''", "0", "-1", "2147483647", "99999999999", "é", "-", "--", ",", ":", "'{}'", "c0"];

fn garble(random: &mut Random, line: &str, vocabulary: &[&str]) -> String {
    let mut pieces: Vec<&str> = line.split_inclusive([' ', '=', ':', ',']).collect();
    let at = random.below(pieces.len() as u64) as usize;
    let separator = &pieces[at][pieces[at].trim_end_matches([' ', '=', ':', ',']).len()..];
    let word = match random.below(4) {
        0 => return line.into(),
        1 => random.pick(vocabulary),
        _ => random.pick(&ODD),
    };
    let replacement = [word.unwrap(), separator].concat();
    pieces[at] = &replacement;
    pieces.concat()
}

#[test]
fn garbled_lines_never_panic() {
    let lines: Vec<_> = SAMPLES.iter().flat_map(|sample| sample.lines()).collect();
    let vocabulary: Vec<_> = lines.iter().flat_map(|line| line.split(' ')).collect();
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..40 {
        let mut random = Random::new(seed, []);
        let scene = "cluster quorum=dynamic\ntopic orders\nproducer shop topic=orders rate=2/s";
        let mut session = Session::new(scene, Some(seed)).unwrap();
        for _ in 0..60 {
            let line = *random.pick(&lines).unwrap();
            match session.act(&garble(&mut random, line, &vocabulary)) {
                Ok(()) => accepted += 1,
                Err(refusal) => refused += usize::from(!refusal.sentence().is_empty()),
            }
            session.advance(session.now() + 300, u32::MAX);
        }
        let world = session.world();
        assert!(session.violations().is_empty(), "{}", session.script());
        for (_, note) in world.notes().since(NoteId::FIRST) {
            let text = wording::describe(world, note).text;
            assert!(text.ends_with('.'), "{text}");
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn the_manuals_example_passes_however_it_was_saved() {
    let example = include_str!("../../../../docs/script.md").split("```").nth(1).unwrap();
    let hash = |text: &str| {
        let mut session = Session::new(text, None).unwrap();
        session.finish();
        assert_eq!(session.verdict(), Verdict::Passed);
        session.world().digest()
    };
    let untidy = format!("\u{feff}{}", example.replace('\n', "\r\n\r\n").replace(' ', "\t"));
    assert_eq!(hash(&untidy), hash(example));
}
