//! Forms about links, disks, quotas and held requests.

use highwater_analysis::view::{self, Kind, Process};
use highwater_engine::metadata::QuotaKey;
use highwater_session::Session;
use highwater_syntax::{format_size, parse_speed, quote};
use highwater_wording::phrases::bytes;

use super::line::Line;
use super::spec::{Field, Spec};
use crate::gauges::no_benchmark;
use crate::store::views::cluster::Party;
use crate::store::{Action, Store};

/// More receivers than this are too many to fill in.
const MOST_RECEIVERS: usize = 6;

/// "broker 1"
fn in_words(store: &Store, name: &str) -> String {
    Party::Process(name.into()).in_sentence(store.stage())
}

/// A form for a line such as `limit b1 5MB/s`, which ends in its one answer.
fn one_value(title: String, verb: &str, name: &str, field: Field) -> Spec {
    let (start, answer) = (format!("{verb} {}", quote(name)), field.name);
    Spec::new(title, t!("Apply"), vec![field], move |answers| {
        Line::new(&start, answers).answer(answer).act()
    })
}

pub fn narrow_link(store: &Store, name: &str) -> Spec {
    let field = Field::quantity("speed", t!("Speed, each way"), "5MB/s");
    one_value(t!("Narrow the link of {}", in_words(store, name)), "limit", name, field).noting(t!(
        "All its connections share this. Only records count, so heartbeats still get through."
    ))
}

pub fn slow_disk(store: &Store, name: &str) -> Spec {
    let field = Field::quantity("time", t!("Each write takes"), "2s");
    one_value(t!("Slow the disk of {}", in_words(store, name)), "slow-disk", name, field)
}

pub fn resize_disk(store: &Store, name: &str) -> Spec {
    let capacity = store.session().world().host_named(name).map_or(0, |it| it.drive().capacity);
    let field = Field::quantity("size", t!("Size"), format_size(capacity * 2));
    one_value(t!("Resize the disk of {}", in_words(store, name)), "resize-disk", name, field)
        .noting(t!("It keeps its data. Its present size is {}.", bytes(capacity)))
}

pub fn recover(store: &Store, name: &str) -> Spec {
    let (title, start) = (t!("Start {}", in_words(store, name)), format!("start {}", quote(name)));
    let fields = vec![Field::quantity("recovery", t!("Log recovery takes"), "10m")];
    Spec::new(title, t!("Start"), fields, move |answers| {
        Line::new(&start, answers).options(&["recovery"]).act()
    })
    .noting(t!("If this is blank, the time follows from what an unclean stop left to check."))
}

pub fn preload(topic: &str) -> Spec {
    let fields = vec![
        Field::quantity("bytes", t!("Size of all its partitions"), "500GB"),
        Field::quantity("size", t!("Bytes a record"), 1000),
    ];
    let start = format!("preload {}", quote(topic));
    Spec::new(t!("Preload {topic}"), t!("Preload"), fields, move |answers| {
        Line::new(&start, answers).answer("bytes").options(&["size"]).act()
    })
    .noting(format!(
        "{} {}",
        t!("Then replace a broker, move a replica or add a consumer."),
        no_benchmark()
    ))
}

pub fn hold(store: &Store, kind: Kind, name: &str) -> Spec {
    let stage = store.stage();
    let nodes: Vec<&Process> = match kind {
        Kind::Controller => stage.quorum.controllers.iter().map(|it| &it.process).collect(),
        _ => stage.brokers.iter().map(|it| &it.process).collect(),
    };
    let others = nodes.iter().map(|it| &*it.name).filter(|it| *it != name).take(MOST_RECEIVERS);
    let fields = vec![
        Field::choice("request", t!("Request"), view::requests_sent_by(kind)),
        Field::list("to", t!("Receivers"), others.collect::<Vec<_>>().join(",")),
    ];
    let (title, from) = (t!("Hold a request from {}", in_words(store, name)), name.to_string());
    Spec::new(title, t!("Hold"), fields, move |answers| {
        let line = view::hold_line(&from, answers.get("to").trim(), answers.get("request"));
        Ok(vec![Action::Act(line)])
    })
    .noting(t!(
        "The next such request to each of these nodes stops on its way until you release it, and so does all that follows it on its connection. To name the active controller, write “controller”."
    ))
}

pub fn quota(session: &Session, name: &str, key: QuotaKey) -> Spec {
    let ids = session.world().hosts().filter_map(|host| {
        let (_, id) = view::client_ids(host).find(|(of, _)| *of == key)?;
        Some((&*host.name, id.to_string()))
    });
    let (own, others): (Vec<_>, Vec<_>) = ids.partition(|(host, _)| *host == name);
    let current = own.into_iter().next().map(|(_, id)| id).unwrap_or_default();
    // Clients that were given no id may well have made up the same one.
    let is_given = session.client(name).is_some_and(|it| it.configs.get("client.id").is_some());
    let is_shared = !is_given && others.iter().any(|(_, id)| *id == current);
    let fields = vec![
        Field::quantity("rate", t!("For each broker, at most"), "10kB/s"),
        Field::text("client.id", "client.id".into(), if is_shared { name } else { &current }),
    ];
    let set = format!("set {}", quote(name));
    Spec::new(t!("{} for {name}", key.name()), t!("Apply"), fields, move |answers| {
        let rate = parse_speed(answers.get("rate").trim()).map_err(|cause| cause.to_string())?;
        let id = Some(answers.get("client.id").trim()).filter(|id| !id.is_empty()).unwrap_or(&current);
        let rename = (id != current).then(|| Line::new(&set, answers).options(&["client.id"]).text);
        let lines: Vec<_> = rename.into_iter().chain([view::quota_line(id, key, rate)]).collect();
        Ok(vec![Action::Act(lines.join("\n"))])
    })
    .noting(t!("Clients with the same client.id share a quota. If this is not the id that it has now, the client restarts with it."))
}
