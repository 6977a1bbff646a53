//! A process's disk, link and quotas, and the requests that are held on their way from it.

use highwater_analysis::view::{self, Disk, Hold, Kind, Process, Quota};
use highwater_engine::inspect::Host;
use highwater_engine::metadata::QuotaKey;
use highwater_wording::phrases::{bytes, rough_duration, speed};
use highwater_wording::quota_entity;

use super::{Deed, Fact, Offer, Section, process};
use crate::store::{Form, Store, Tone};
use crate::{format, gauges};

fn host<'a>(store: &'a Store, process: &Process) -> Option<&'a Host> {
    store.session().world().host_named(&process.name)
}

/// Empty for a client.
pub fn disk(store: &Store, node: &Process) -> Section {
    let Some(disk) = host(store, node).and_then(Disk::of) else { return Section::default() };
    let gauge = gauges::disk(&disk);
    let mut facts = vec![Fact::new(t!("In use"), gauge.figures).tone(gauge.tone)];
    if disk.write_ms > 0 {
        facts.push(
            Fact::new(t!("Each write takes"), format::duration(disk.write_ms)).tone(Tone::Warn),
        );
        facts.push(Fact::new(t!("Requests that wait for it"), disk.waiting.to_string()));
    }
    if let Some(wait) = node.strain.recovery {
        let left = t!("{} left", rough_duration(wait.left_ms));
        facts.push(Fact::new(t!("Log recovery"), left).tone(Tone::Warn));
    }
    let name = || node.name.clone();
    let offers = [
        Offer::line(t!("Fill it"), process::line("fill-disk", node))
            .labelled(t!("Fill its disk"))
            .detail(t!("No space is left, so the next write fails"))
            .available_if(!disk.is_filled),
        Offer::form(t!("Slow it…"), Form::SlowDisk(name()))
            .labelled(t!("Slow its disk…"))
            .detail(t!("Each write takes long, while heartbeats go on")),
        Offer::line(t!("Repair it"), process::line("heal-disk", node))
            .labelled(t!("Repair its disk"))
            .detail(t!("No longer filled or slow, and with its data"))
            .available_if(disk.is_broken()),
        Offer::form(t!("Resize it…"), Form::ResizeDisk(name())).labelled(t!("Resize its disk…")),
    ];
    let of_broker = (node.kind == Kind::Broker).then(|| log_directory(node));
    Section::new(t!("Disk")).facts(facts).offers(offers).offers(of_broker.into_iter().flatten())
}

fn log_directory(broker: &Process) -> [Offer; 2] {
    let id = broker.id.unwrap_or_default();
    let describe = Deed::Describe(format!("kafka-log-dirs.sh --describe --broker-list {id} &"));
    [
        Offer::new(t!("List its logs"), describe)
            .detail(t!("kafka-log-dirs.sh --describe"))
            .available_if(!broker.life.is_still()),
        Offer::form(t!("Start with a long recovery…"), Form::Recover(broker.name.clone()))
            .detail(t!("It stays fenced while it checks its logs"))
            .available_if(broker.life.is_down()),
    ]
}

pub fn bandwidth(store: &Store, process: &Process) -> Section {
    let Some(host) = host(store, process) else { return Section::default() };
    let (link, strain) = (store.session().world().link_load(host.id), &process.strain);
    let tone = gauges::link(&link).map_or(Tone::Plain, |gauge| gauge.tone);
    let mut facts = vec![
        Fact::new(t!("Link, each way"), link.capacity.map_or(t!("no limit"), speed)).tone(tone),
        Fact::new(t!("Records going out"), speed(link.sent)),
        Fact::new(t!("Records coming in"), speed(link.received)),
    ];
    if let Some(copy) = strain.copying {
        facts.push(Fact::new(t!("Still to copy"), bytes(copy.left)));
        facts.push(Fact::new(t!("Copying at"), speed(copy.speed)));
        let time = strain.copy_time_left().map(rough_duration);
        facts.extend(time.map(|time| Fact::new(t!("Time left, about"), time).tone(Tone::Info)));
    }
    let offers = [
        Offer::form(t!("Narrow it…"), Form::NarrowLink(process.name.clone()))
            .labelled(t!("Narrow its link…")),
        Offer::line(t!("Restore it"), process::line("heal", process))
            .labelled(t!("Restore its link"))
            .detail(t!("This also undoes its cuts and delays"))
            .available_if(strain.is_narrowed()),
    ];
    let section = Section::new(t!("Bandwidth")).facts(facts).offers(offers);
    Section { note: strain.tells_time().then(gauges::no_benchmark), ..section }
}

/// Empty for a node, and for a client that is down and so goes by no `client.id`.
pub fn quotas(store: &Store, client: &Process) -> Section {
    let ids = host(store, client).into_iter().flat_map(view::client_ids);
    let set = |(key, _)| {
        let text = match key {
            QuotaKey::ProducerByteRate => t!("Limit what it sends…"),
            _ => t!("Limit what it fetches…"),
        };
        Offer::form(text, Form::Quota(client.name.clone(), key)).detail(key.name().into())
    };
    Section::new(t!("Quota"))
        .facts(client.strain.quotas.iter().flat_map(quota))
        .offers(ids.map(set))
}

fn quota(quota: &Quota) -> Vec<Fact> {
    let name = quota.key.name();
    let remove = Offer::line(t!("Remove"), quota.removal_line()).labelled(t!("Remove {name}"));
    let mut facts = vec![
        Fact { offer: Some(remove), ..Fact::new(name.to_string(), speed(quota.rate)) },
        Fact::new(t!("Set for"), quota_entity(&quota.entity)),
    ];
    facts.extend(quota.throttle.map(|throttle| {
        let left = t!("{} left", format::seconds(throttle.wait.left_ms));
        Fact::new(t!("Throttled by broker {}", throttle.broker), left).tone(Tone::Warn)
    }));
    facts
}

pub fn holds(sender: &Process) -> Section {
    Section::new(t!("Held requests")).listing(&sender.strain.holds, |hold: &Hold| {
        let (api, from, to) = (hold.request, &sender.name, &hold.to);
        let release = Offer::line(t!("Release"), view::release_line(from, to))
            .labelled(t!("Release {api} from {from} to {to}"));
        let (tone, state) = if hold.has_caught {
            (Tone::Warn, t!("held"))
        } else {
            (Tone::Plain, t!("the next one"))
        };
        let name = format!("{api} → {}", hold.to_in_words);
        Fact { offer: Some(release), ..Fact::new(name, state).tone(tone) }
    })
}
