//! What to say of a full or slow disk, a busy link, a quota, a bad record or a held request.
//!
//! The figures are on the stage. A caption has none that change, since a screen reader reads it
//! out whenever it does.

use highwater_analysis::view::{Disk, Life, Process, Stage, Strain};
use highwater_syntax::quote;

use crate::format::{process_name, process_name_in_sentence};
use crate::store::{Action, Caption, Dialog, Form, NextMove, Tone};

/// Work that ends sooner than this is not worth skipping.
const WORTH_SKIPPING_MS: u64 = 10_000;

/// A combined node counts as a broker.
fn find(stage: &Stage, has: impl Fn(&Strain) -> bool) -> Option<&Process> {
    stage.processes().into_iter().rfind(|process| has(&process.strain))
}

fn running(label: String, verb: &str, process: &Process) -> NextMove {
    NextMove::new(&label, Action::Act(format!("{verb} {}", quote(&process.name))))
}

/// A node that has no room to write. It is the cause of whatever else is wrong.
pub(super) fn halt(stage: &Stage) -> Option<Caption> {
    let node = stage.processes().into_iter().rfind(|it| it.life == Life::Halted)?;
    let name = process_name(node);
    let disk = node.strain.disk.filter(Disk::is_nearly_full);
    let caption = match disk.is_some_and(|disk| disk.is_full()) {
        true => Caption::new(
            Tone::Bad,
            &t!("{name} has halted: its disk is full. It cannot start again until there is room."),
        ),
        false => Caption::new(
            Tone::Warn,
            &t!(
                "{name} halted when its disk had no room for a write. It stays down until you start it."
            ),
        ),
    };
    let make_room = |disk: Disk| {
        if disk.is_filled {
            return running(t!("Repair the disk"), "heal-disk", node);
        }
        let form = Dialog::Form(Form::ResizeDisk(node.name.clone()));
        NextMove::new(&t!("Enlarge the disk…"), Action::SetDialog(Some(form)))
    };
    Some(Caption { next_move: disk.map(make_room), ..caption })
}

pub(super) fn gravest(stage: &Stage) -> Option<Caption> {
    let all = [unreadable, held, slow_disk, recovery, copy, resend, throttle, busy_link];
    all.iter().find_map(|caption| caption(stage))
}

fn unreadable(stage: &Stage) -> Option<Caption> {
    let name = process_name(find(stage, |it| it.unreadable.is_some())?);
    let text = t!(
        "{name} has come to a record that its deserializer cannot read. Polling again, or starting again, only leads back to it."
    );
    Some(Caption::new(Tone::Warn, &text))
}

fn held(stage: &Stage) -> Option<Caption> {
    let sender = find(stage, |it| it.holds.iter().any(|hold| hold.has_caught))?;
    let text = t!(
        "A request from {} is held on its way, with all that follows it on its connection. It arrives once you release it, however late.",
        process_name_in_sentence(sender)
    );
    Some(Caption::new(Tone::Warn, &text).offering(running(t!("Let it arrive"), "release", sender)))
}

fn slow_disk(stage: &Stage) -> Option<Caption> {
    let node = find(stage, |it| it.disk.is_some_and(|disk| disk.write_ms > 0))?;
    let text = t!(
        "{} has a slow disk. Whatever it must write waits, but it still answers, so nobody takes it for dead.",
        process_name(node)
    );
    Some(Caption::new(Tone::Warn, &text).offering(running(
        t!("Repair the disk"),
        "heal-disk",
        node,
    )))
}

fn recovery(stage: &Stage) -> Option<Caption> {
    let name = process_name(find(stage, |it| it.recovery.is_some())?);
    let text = t!(
        "{name} is checking its logs. Until that is done it stays fenced, and neither leads nor copies."
    );
    Some(skippable(stage, &text))
}

fn copy(stage: &Stage) -> Option<Caption> {
    let broker = find(stage, |it| it.copying.is_some())?;
    let (name, strain) = (process_name(broker), &broker.strain);
    let is_choked = strain.is_narrowed() && strain.link.is_some_and(|link| link.is_saturated());
    if is_choked && strain.copying.is_some_and(|copy| copy.speed == 0) {
        let text = t!(
            "{name} is trying to copy, but no fetch has come through its link lately. One that takes longer than request.timeout.ms starts again from nothing."
        );
        return Some(Caption::new(Tone::Warn, &text));
    }
    let text = t!(
        "{name} is copying from the leaders. Each of those replicas stays out of the ISR until it has caught up."
    );
    Some(skippable(stage, &text))
}

fn skippable(stage: &Stage, text: &str) -> Caption {
    let is_long = stage.long_work_ms() >= Some(WORTH_SKIPPING_MS);
    let next_move = is_long.then(|| NextMove::new(&t!("Skip the wait"), Action::SkipLongWork));
    Caption { next_move, ..Caption::new(Tone::Info, text) }
}

fn resend(stage: &Stage) -> Option<Caption> {
    let text = t!(
        "The link works again, but nobody is told. TCP waits for its next try, and that wait has doubled with each one that failed."
    );
    (!stage.resends.is_empty()).then(|| Caption::new(Tone::Info, &text))
}

fn throttle(stage: &Stage) -> Option<Caption> {
    let client = find(stage, |it| it.quotas.iter().any(|quota| quota.throttle.is_some()))?;
    let text = t!(
        "{} is over its quota. The broker refuses nothing: it makes the client wait until its average is low enough.",
        process_name(client)
    );
    Some(Caption::new(Tone::Info, &text))
}

fn busy_link(stage: &Stage) -> Option<Caption> {
    let process = find(stage, |it| it.link.is_some_and(|link| link.is_saturated()))?;
    let text = t!(
        "The link of {} carries all that it can. Its connections share it equally, so each of them is slower.",
        process_name_in_sentence(process)
    );
    Some(Caption::new(Tone::Warn, &text))
}
