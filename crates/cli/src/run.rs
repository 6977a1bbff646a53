//! `highwater run`

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use highwater_analysis::why::{self, Explanation};
use highwater_engine::ids::NoteId;
use highwater_engine::notes::Note;
use highwater_engine::time::Millis;
use highwater_session::drill::Rehearsal;
use highwater_session::{Output, OutputKind, Session, Verdict};
use highwater_syntax::limits;
use highwater_wording::log_lines::{self, LogLine};
use highwater_wording::phrases::timed;
use highwater_wording::{self as wording, Importance, Sentence};

use crate::json;

#[derive(clap::Args)]
pub struct Options {
    /// The script, or - for standard input
    file: PathBuf,
    /// Use this seed instead of the script's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Also tell what happens, in sentences; twice for routine events too
    #[arg(long, short, action = clap::ArgAction::Count)]
    events: u8,
    /// Also print what each process would write to its own log, as Kafka words it
    #[arg(long)]
    logs: bool,
    /// Explain every lost, duplicated, reordered or skipped record
    #[arg(long)]
    why: bool,
}

pub fn run(options: &Options) -> io::Result<ExitCode> {
    let script = read(&options.file)?;
    let mut report = json::Report::default();
    let (mut verdict, mut printed) = (Verdict::Passed, Ok(()));
    match Session::new(&script, options.seed) {
        Ok(first) => {
            for scene in first.finish_scenes(options.seed) {
                // The first thing to go wrong decides.
                verdict = if verdict == Verdict::Passed { scene.verdict() } else { verdict };
                let events = events(&scene, options.events);
                let logs = Vec::from_iter(
                    options.logs.then(|| log_lines::all(scene.world())).into_iter().flatten(),
                );
                let explained = options.why.then(|| explanations(&scene));
                if options.json {
                    report.add(&scene, &events, &logs, explained.as_deref());
                } else {
                    printed = (printed.and_then(|()| print(&scene, &told(&scene, &events, &logs))))
                        .and_then(|()| explained.as_deref().map_or(Ok(()), print_why));
                }
                if let Some(rehearsal) = Rehearsal::of(&scene) {
                    if verdict == Verdict::Passed && !rehearsal.is_sound() {
                        verdict = Verdict::Failed;
                    }
                    match options.json {
                        true => report.add_rehearsal(&rehearsal),
                        false => printed = printed.and_then(|()| print_rehearsal(&rehearsal)),
                    }
                }
            }
        }
        Err(refusal) => {
            verdict = Verdict::Refused;
            report.refuse(&refusal);
            if !options.json {
                printed = writeln!(io::stderr(), "{refusal}");
            }
        }
    }
    if options.json {
        printed = writeln!(io::stdout(), "{:#}", report.with_result(verdict));
    }
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(ExitCode::from(verdict as u8)),
    }
}

pub fn read(path: &Path) -> io::Result<String> {
    io::read_to_string(&read_bytes(path)?[..]).map_err(|error| unreadable(path, error))
}

/// Reads just past the limit, so that the parser refuses an endless input.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let named = |error| unreadable(path, error);
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(named)?),
    };
    let mut bytes = Vec::new();
    source.take(limits::TEXT_BYTES.max + 1).read_to_end(&mut bytes).map_err(named)?;
    Ok(bytes)
}

fn unreadable(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}

fn events(session: &Session, verbosity: u8) -> Vec<(Millis, Sentence)> {
    let world = session.world();
    let notes = world.notes().since(NoteId::FIRST);
    let told = notes.filter(|(_, note)| verbosity > 0 && wording::is_event(note));
    let sentences = told.map(|(id, note)| (note.at, session.describe(id, note)));
    sentences
        .filter(|(_, sentence)| verbosity > 1 || sentence.importance > Importance::Routine)
        .collect()
}

/// The events and the log lines together, in order of time.
fn told(
    session: &Session,
    events: &[(Millis, Sentence)],
    logs: &[LogLine],
) -> Vec<(Millis, String)> {
    let events = events.iter().map(|(at, sentence)| (*at, sentence.text.clone()));
    let logs = logs.iter().map(|line| {
        (line.at, format!("{} {line}", log_lines::printable(&session.world().host(line.host).name)))
    });
    let mut told = Vec::from_iter(events.chain(logs));
    told.sort_by_key(|(at, _)| *at);
    told
}

fn explanations(session: &Session) -> Vec<Explanation> {
    why::findings(session.world()).map(|subject| why::explain(session, &subject)).collect()
}

fn print_why(explanations: &[Explanation]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if explanations.is_empty() {
        writeln!(stdout, "No record is lost, duplicated, reordered or skipped.")?;
    }
    explanations.iter().try_for_each(|explanation| writeln!(stdout, "\n{explanation}"))
}

fn print_rehearsal(Rehearsal { left_alone, repaired }: &Rehearsal) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match left_alone.are_goals_met() {
        true => writeln!(stdout, "Left alone: The goals are met, so there is nothing to repair.")?,
        false => writeln!(stdout, "Left alone: {left_alone}")?,
    }
    match repaired {
        Some(Ok(judgement)) => writeln!(stdout, "With its repair: {judgement}"),
        Some(Err(refusal)) => writeln!(stdout, "Its repair is refused: {refusal}"),
        None => writeln!(stdout, "It has no `repair` lines to try."),
    }
}

pub fn violations(session: &Session) -> impl Iterator<Item = (Millis, String)> {
    let world = session.world();
    let notes = session.violations().into_iter().filter_map(|id| world.notes().get(id));
    notes.map(|note: &Note| (note.at, wording::describe(world, note).text))
}

/// Results go to standard output, and whatever is wrong to standard error.
fn print(session: &Session, events: &[(Millis, String)]) -> io::Result<()> {
    let (mut stdout, mut stderr) = (io::stdout().lock(), io::stderr().lock());
    let mut events = events.iter().peekable();
    let mut tell_until = |stdout: &mut dyn Write, time: Millis| -> io::Result<()> {
        while let Some((at, text)) = events.next_if(|(at, _)| *at <= time) {
            writeln!(stdout, "{}", timed(*at, text))?;
        }
        Ok(())
    };
    let (mut held, mut failed) = (0, 0);
    for output @ Output { at, kind, .. } in session.output().iter() {
        // A scene's title comes before even the events of its first millisecond.
        if !matches!(kind, OutputKind::Scene(_)) {
            tell_until(&mut stdout, *at)?;
        }
        match kind {
            OutputKind::Held(_) => held += 1,
            OutputKind::Failed(_) | OutputKind::Warning(_) | OutputKind::Refused(_) => {
                failed += u32::from(matches!(kind, OutputKind::Failed(_)));
                writeln!(stderr, "{output}")?;
            }
            _ => writeln!(stdout, "{output}")?,
        }
    }
    tell_until(&mut stdout, Millis::MAX)?;
    for (at, text) in violations(session) {
        writeln!(stderr, "{}", timed(at, &text))?;
    }
    if held + failed > 0 {
        let (total, time) = (held + failed, wording::duration(session.now()));
        writeln!(stderr, "{held} of {total} expectations held, in {time} of simulated time.")?;
    }
    Ok(())
}
