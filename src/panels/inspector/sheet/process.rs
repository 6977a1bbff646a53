//! What brokers, controllers and clients have in common: a life, faults and links.

use highwater_analysis::view::{Belief, Kind, Life, LinkFault, Process};
use highwater_engine::config::{Configs, Library};
use highwater_syntax::quote;

use super::{Fact, Mention, Offer, Section, Sheet, link, pending, resources};
use crate::format;
use crate::store::{Control, Form, Selection, Store, Subject, Tone};
use crate::widgets::Look;

/// The sheet of a process, whose `sections` come between its faults and its troubles.
pub fn sheet(
    store: &Store,
    process: &Process,
    state: Vec<String>,
    sections: Vec<Section>,
) -> Sheet {
    let faults = Section::new(t!("Break it")).offers(faults(store, process));
    let mut sections: Vec<_> =
        [faults, resources::holds(process)].into_iter().chain(sections).collect();
    let folded_from = sections.iter().position(|it| it.is_folded).unwrap_or(sections.len());
    sections.splice(
        folded_from..folded_from,
        [
            trouble(process),
            links(store, process),
            resources::disk(store, process),
            resources::quotas(store, process),
            resources::bandwidth(store, process),
        ],
    );
    let library = store.session().client_in_force(&process.name).map(|client| client.library);
    let library = library.filter(|it| *it != Library::Java).map(|it| it.name().to_string());
    let is_connected = process.is_outside && process.life == Life::Running;
    let life = if is_connected { t!("connected") } else { format::life(process.life) };
    Sheet {
        name: format::process_name(process),
        state: [life].into_iter().chain(library).chain(state).collect(),
        tone: tone(process.life),
        why: Some(Subject::Process(process.name.clone())),
        pending: pending(store, |it| it.subject == process.name),
        sections,
    }
}

pub fn tone(life: Life) -> Tone {
    match life {
        Life::Running => Tone::Good,
        Life::Disconnected => Tone::Plain,
        life if life.is_down() => Tone::Bad,
        _ => Tone::Warn,
    }
}

/// `verb NAME`
pub fn line(verb: &str, process: &Process) -> String {
    format!("{verb} {}", quote(&process.name))
}

/// "Kill producer shop"
pub fn label(text: &str, process: &Process) -> String {
    t!("{0} {1}", text, format::process_name_in_sentence(process))
}

pub fn kill_or_start(store: &Store, process: &Process) -> Option<Offer> {
    let offer = match process.life.is_down() {
        true => Offer::line(t!("Start"), line("start", process)).look(Look::Primary),
        false => {
            Offer::line(t!("Kill"), line("kill", process)).detail(t!("kill -9")).look(Look::Danger)
        }
    };
    store.options.has_control(Control::Kill).then(|| naming(offer, process))
}

/// The stage has "Kill broker 1" already, and two buttons must not share a name.
fn naming(offer: Offer, process: &Process) -> Offer {
    let label = (process.kind != Kind::Broker).then(|| label(&offer.text, process));
    Offer { label, ..offer }
}

fn faults(store: &Store, process: &Process) -> Vec<Offer> {
    let mut offers = Vec::new();
    if !process.is_outside {
        offers.extend(kill_or_start(store, process));
        offers.extend([stop(process), freeze_or_resume(process)]);
    }
    offers.extend(process.id.map(|_| power_off_or_wipe(process)));
    let has_faults = faults_of(store, process).next().is_some() || process.strain.is_narrowed();
    offers.extend([
        Offer::line(t!("Isolate"), line("isolate", process))
            .detail(t!("Silently cut all its links")),
        Offer::line(t!("Slow its links"), line("slow", process) + " 2s").detail(t!("2 s each way")),
        Offer::line(t!("Heal its links"), line("heal", process))
            .detail(t!("Undo their cuts, delays and limits"))
            .available_if(has_faults),
        Offer::form(t!("Hold a request…"), Form::Hold(process.kind, process.name.clone()))
            .detail(t!("Keep its next one back, and let it arrive late")),
    ]);
    offers
}

fn stop(process: &Process) -> Offer {
    let detail = match process.id {
        Some(_) => t!("Hand over leadership, flush, then exit"),
        None => t!("Close the client, then exit"),
    };
    Offer::line(t!("Stop"), line("stop", process))
        .labelled(t!("Stop gracefully"))
        .detail(detail)
        .available_if(process.life == Life::Running)
}

fn freeze_or_resume(process: &Process) -> Offer {
    if process.life == Life::Paused {
        return naming(Offer::line(t!("Resume"), line("resume", process)), process)
            .look(Look::Primary);
    }
    Offer::line(t!("Freeze"), line("pause", process))
        .detail(t!("Like a long GC pause: connections stay open"))
        .available_if(process.life == Life::Running)
}

fn power_off_or_wipe(process: &Process) -> Offer {
    if process.life.is_down() {
        let wipe = Offer::line(t!("Wipe the disk"), line("wipe", process));
        return wipe.detail(t!("Replace it with an empty one"));
    }
    Offer::line(t!("Cut the power"), line("power-off", process))
        .detail(t!("Go silent, and lose what was not flushed"))
}

fn trouble(process: &Process) -> Section {
    let error =
        process.error.clone().map(|error| Fact::new(t!("Last error"), error).tone(Tone::Bad));
    Section::new(t!("Trouble")).facts(process.countdown.as_ref().map(Fact::countdown)).facts(error)
}

fn faults_of<'a>(store: &'a Store, process: &'a Process) -> impl Iterator<Item = &'a LinkFault> {
    store.stage().faults.iter().filter(|fault| fault.a == process.name || fault.b == process.name)
}

fn links(store: &Store, process: &Process) -> Section {
    Section::new(t!("Broken links")).listing(faults_of(store, process), |fault| {
        let peer = if fault.a == process.name { &fault.b } else { &fault.a };
        let name =
            link::end(store.stage(), peer).map_or(peer.clone(), format::process_name_in_sentence);
        let selection = Selection::Link(fault.a.clone(), fault.b.clone());
        let (tone, state) = link::state(Some(fault));
        Fact::new(Mention::new(t!("To {name}"), selection), state).tone(tone)
    })
}

pub fn node_configs(store: &Store, process: &Process) -> Section {
    let world = store.session().world();
    let properties = world.host_named(&process.name).and_then(|host| host.server_spec());
    let configs = properties.map(|it| world.metadata().server_configs(&it.configs, process.id));
    Section::configs(&configs.unwrap_or_default())
}

pub fn client_configs(store: &Store, process: &Process) -> Section {
    let client = store.session().client_in_force(&process.name);
    let section = Section::configs(client.map_or(&Configs::new(), |client| &client.configs));
    if client.is_none_or(|client| client.library == Library::Java) {
        return section;
    }
    let note =
        t!("This client uses librdkafka. All that is not set here has librdkafka's default.");
    Section { note: Some(note), ..section }
}

pub fn configure(name: &str) -> Offer {
    Offer::form(t!("Configure…"), Form::Configure(name.into()))
        .detail(t!("Change configs, by Kafka's names"))
}

/// Who `process` takes for a partition's leader, against the controller's word.
pub fn stale_belief(process: &Process, name: Mention, belief: Belief) -> Fact {
    let words = match belief.leader {
        None => t!("Knows no leader"),
        leader if leader == process.id => t!("Thinks it leads"),
        Some(leader) => t!("Thinks {0} leads", leader),
    };
    Fact::new(name, words).tone(Tone::Warn)
}
