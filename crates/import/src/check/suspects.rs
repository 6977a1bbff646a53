//! What Kafka accepts, but is rarely what was meant.

use highwater_engine::config::{ConfigKind, MIN_ISR, OFFSETS_REPLICAS, resolve};
use highwater_engine::ids::is_internal_topic;

use crate::inventory::{Settings, Topic};
use crate::report::{Place, Report};

const UNCLEAN: &str = "unclean.leader.election.enable";

/// Warns on the setting's own line, or for the whole import if it is not set.
fn warn(settings: &Settings, name: &str, message: String, fix: String, report: &mut Report) {
    let setting = settings.get(name);
    report
        .suspect(setting.map(|it| it.at), &setting.map_or(name.into(), |it| it.shown()), message)
        .fix(fix);
}

fn is_true(settings: &Settings, name: &str) -> bool {
    settings.value(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

fn unclean_elections(settings: &Settings, report: &mut Report) {
    if is_true(settings, UNCLEAN) {
        let message = t!(
            "A replica that is not in sync may become leader, and acknowledged records are then lost."
        );
        warn(
            settings,
            UNCLEAN,
            message,
            t!("Leave it off, unless staying writable matters more than the records."),
            report,
        );
    }
}

fn min_isr(least: i64, replicas: i64) -> Option<(String, String)> {
    let fix =
        t!("Set min.insync.replicas={} to get by without one replica.", (replicas - 1).max(1));
    if least > replicas {
        let message = t!(
            "min.insync.replicas is {least}, with {replicas} {replicas|replica|replicas}. Kafka then asks for all of them, so acks=all writes stop when one is lost."
        );
        Some((message, if replicas > 1 { fix } else { t!("Add replicas.") }))
    } else {
        (least == replicas && replicas > 1).then(|| (t!("min.insync.replicas equals the {replicas} replicas, so acks=all writes stop when one is lost."), fix))
    }
}

pub(crate) fn cluster(settings: &Settings, brokers: usize, report: &mut Report) {
    let (configs, brokers) = (settings.configs(), brokers as i64);
    let number = |name| configs.number(ConfigKind::Server, name);
    let replicas = settings.number("default.replication.factor").unwrap_or(brokers).min(brokers);
    if let Some((message, fix)) = min_isr(number(MIN_ISR), replicas) {
        warn(settings, MIN_ISR, message, fix, report);
    }
    if number(OFFSETS_REPLICAS) == 1 && brokers > 1 {
        let message = t!(
            "Each group's offsets are on one broker. While that one is down, the group has no coordinator and stalls."
        );
        warn(
            settings,
            OFFSETS_REPLICAS,
            message,
            t!("Set it to {} before the first consumer starts.", brokers.min(3)),
            report,
        );
    }
    for name in
        [OFFSETS_REPLICAS, "default.replication.factor", "transaction.state.log.replication.factor"]
    {
        let wanted = number(name);
        if wanted > brokers && (name == OFFSETS_REPLICAS || settings.get(name).is_some()) {
            let message = match name {
                OFFSETS_REPLICAS => t!(
                    "The offsets topic needs {wanted} brokers, and there {brokers|is|are} {brokers}. It is never created, so no consumer group works."
                ),
                _ => t!(
                    "This needs {wanted} brokers, and there {brokers|is|are} {brokers}. Topics that rely on it cannot be created."
                ),
            };
            warn(settings, name, message, t!("Set it to {most} or less.", most = brokers), report);
        }
    }
    let (heartbeat, session) = ("broker.heartbeat.interval.ms", "broker.session.timeout.ms");
    if number(heartbeat) * 2 > number(session) {
        let message = t!(
            "A broker's heartbeat comes less than twice in a session, so one late heartbeat fences it."
        );
        let name = if settings.get(heartbeat).is_some() { heartbeat } else { session };
        warn(
            settings,
            name,
            message,
            t!("Make broker.session.timeout.ms at least twice broker.heartbeat.interval.ms."),
            report,
        );
    }
    unclean_elections(settings, report);
}

pub(crate) fn quorum(at: Option<Place>, voters: usize, report: &mut Report) {
    if voters.is_multiple_of(2) {
        let message = t!(
            "A quorum of {voters} controllers survives no more failures than one of {}.",
            voters - 1
        );
        report.suspect(at, "", message).fix(t!("Use 3 or 5 controllers."));
    }
}

/// `topic` has only its accepted settings.
pub(crate) fn topic(
    topic: &Topic,
    replicas: usize,
    cluster: &Settings,
    brokers: usize,
    report: &mut Report,
) {
    let least = topic.settings.number(MIN_ISR).or(cluster.number(MIN_ISR)).unwrap_or(1);
    let own = topic.settings.get(MIN_ISR).map(|setting| (setting.at, setting.shown()));
    if let Some((message, fix)) = min_isr(least, replicas as i64) {
        let (at, subject) = own.unwrap_or((topic.at, topic.name.clone()));
        report.suspect(at, &subject, message).fix(fix);
    } else if replicas == 1 && brokers > 1 && !is_internal_topic(&topic.name) {
        let message =
            t!("This topic has one replica. Its partitions go offline with their broker.");
        report.suspect(topic.at, &topic.name, message).fix(t!("Add replicas."));
    }
    unclean_elections(&topic.settings, report);
}

pub(crate) fn producer(settings: &Settings, report: &mut Report) {
    let resolved = resolve(ConfigKind::Producer, &settings.configs());
    if settings.get("enable.idempotence").is_none()
        && !resolved.flag(ConfigKind::Producer, "enable.idempotence")
    {
        let name = if settings.number("retries") == Some(0) { "retries" } else { "acks" };
        let message = t!("This silently switches idempotence off, which is on by default.");
        warn(
            settings,
            name,
            message,
            t!(
                "Remove it to keep idempotence, or set enable.idempotence=false to say that you mean it."
            ),
            report,
        );
    }
}
