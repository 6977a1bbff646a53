//! What to say of any cluster: its gravest trouble, or else something to try.

mod strain;

use highwater_analysis::view::{Broker, Group, Health, Life, MOST_COUNTED, Stage};
use highwater_engine::ids::LeaderEpoch;
use highwater_syntax::View;

use super::views::cluster::Faults;
use super::{Action, Caption, Control, Options, Tone};
use crate::format::{process_name, process_name_in_sentence};

pub(super) fn hint(stage: &Stage, options: &Options) -> Caption {
    // An element may lack the controls that a suggestion asks for.
    let can_act = options.has_control(Control::Acks) && options.has_control(Control::Kill);
    let advice = || match stage.view {
        View::Logs | View::Cluster => {
            aftermath(stage).or_else(|| suggestion(stage, options)).filter(|_| can_act)
        }
        View::Metrics => options
            .has_control(Control::Why)
            .then(|| t!("Each line is what one process says of itself. Click a point to see why.")),
        View::Quorum => of_quorum(stage).filter(|_| options.has_control(Control::Kill)),
        View::Groups => of_groups(stage, options).filter(|_| options.has_control(Control::Kill)),
    };
    gravest(stage, options, advice)
}

/// The gravest trouble, or else the advice.
pub(super) fn gravest(
    stage: &Stage,
    options: &Options,
    advice: impl Fn() -> Option<String>,
) -> Caption {
    let advised = || advice().map(|text| Caption::new(Tone::Info, &text));
    let caption = (strain::halt(stage).filter(|_| loss(stage).is_none()))
        .or_else(|| harm(stage))
        .or_else(|| strain::gravest(stage))
        .or_else(advised);
    let mut caption = caption.unwrap_or_else(|| Caption::new(Tone::Plain, ""));
    caption
        .next_move
        .take_if(|it| it.action != Action::SkipLongWork && !options.has_control(Control::Menus));
    caption
}

/// The gravest thing that is wrong, if anything is.
pub(super) fn harm(stage: &Stage) -> Option<Caption> {
    let troubled = || trouble(stage).map(|text| Caption::new(Tone::Warn, &text));
    loss(stage).map(|text| Caption::new(Tone::Bad, &text)).or_else(troubled)
}

fn acks_early(stage: &Stage) -> bool {
    stage.producers.iter().any(|producer| matches!(&*producer.acks, "0" | "1"))
}

fn broker_named(stage: &Stage, is_it: impl Fn(&Broker) -> bool) -> Option<String> {
    stage.brokers.iter().find(|broker| is_it(broker)).map(|broker| process_name(&broker.process))
}

fn loss(stage: &Stage) -> Option<String> {
    let lost_on = |broker: &Broker| broker.replicas.iter().flatten().map(|it| it.lost).sum::<u64>();
    let broker = stage.brokers.iter().find(|broker| lost_on(broker) > 0)?;
    let (name, lost) = (process_name(&broker.process), lost_on(broker));
    let next = match acks_early(stage) && broker.process.life.is_down() {
        true => t!("Start it, set acks to all, and try again."),
        false => t!("When it follows that leader, it truncates its log."),
    };
    let count = if lost < MOST_COUNTED { lost.to_string() } else { format!("{lost}+") };
    Some(match lost {
        1 => t!(
            "One acknowledged record is lost: {0} has it, and the new leader does not. {1}",
            name,
            next
        ),
        _ => t!(
            "{1} acknowledged records are lost: {0} has them, and the new leader does not. {2}",
            name,
            count,
            next
        ),
    })
}

fn trouble(stage: &Stage) -> Option<String> {
    let ailing = |health| stage.columns.iter().find(|column| column.health == health);
    // A real application that has finished its work leaves its group so for good.
    let is_in_use =
        |group: &Group| group.consumers.iter().any(|it| it.process.life != Life::Disconnected);
    let stands_still =
        |group: &&Group| group.standing_still > 0 && group.id.is_some() && is_in_use(group);
    let mut consumers = stage.groups.iter().flat_map(|group| &group.consumers);
    if stage.quorum.active.is_none() {
        Some(t!(
            "No controller is active, so no leader or ISR can change. A partition works only while all of its in-sync replicas do."
        ))
    } else if let Some(name) = broker_named(stage, |it| it.process.countdown.is_some()) {
        Some(t!(
            "{0} has gone silent. The controller waits for its session to run out before it fences it and moves any leadership.",
            name
        ))
    } else if let Some(column) = ailing(Health::Offline) {
        Some(t!(
            "{0} has no leader. Start the brokers that were last in sync: after a crash, it may take all of them. Or select the partition to force an unclean election.",
            column.name
        ))
    } else if let Some(column) = ailing(Health::UnderMinIsr) {
        Some(t!(
            "{0} has fewer in-sync replicas than min.insync.replicas: acks=all is refused, and the high watermark stands still.",
            column.name
        ))
    } else if let Some(silent) =
        consumers.find(|it| it.process.life.is_down() && it.process.countdown.is_some())
    {
        Some(t!(
            "{0} has gone silent. It keeps its partitions until its session runs out.",
            process_name(&silent.process)
        ))
    } else if let Some(group) = stage.groups.iter().find(stands_still) {
        let (group, count) = (group.id.as_deref().unwrap_or_default(), group.standing_still);
        Some(t!(
            "In group {group}, {count} {count|partition has|partitions have} no owner. Nobody reads {count|it|them} until a rebalance ends."
        ))
    } else if let Some(zone) = Faults::of(stage).zone_cut_off() {
        Some(t!("Zone {zone} is cut off. Nobody is told: only timeouts reveal it."))
    } else {
        let link = stage.faults.iter().find(|link| link.cut)?;
        let processes = stage.processes();
        let named = |name: &str| {
            processes.iter().find(|it| it.name == name).map(|it| process_name_in_sentence(it))
        };
        if let Some(from) = &link.only_from {
            let to = if *from == link.a { &link.b } else { &link.a };
            return Some(t!(
                "A one-way cut blocks the connections that {0} opens to {1}. Those opened from the other end still work.",
                named(from)?,
                named(to)?
            ));
        }
        Some(t!(
            "The link between {0} and {1} is cut. Neither is told: only a timeout reveals it.",
            named(&link.a)?,
            named(&link.b)?
        ))
    }
}

/// A broker that is away, and that the cluster has got over.
pub(super) fn aftermath(stage: &Stage) -> Option<String> {
    let Some(name) = broker_named(stage, |it| it.process.life.is_down()) else {
        let name = broker_named(stage, |it| it.process.life == Life::Paused && it.fenced)?;
        return Some(t!(
            "{0} is frozen and fenced. Resume it, and watch it find out what it has missed.",
            name
        ));
    };
    Some(match stage.counters.lost {
        0 if acks_early(stage)
            && stage.columns.iter().any(|column| column.leader_epoch > LeaderEpoch::INITIAL) =>
        {
            t!(
                "{0} is down, and nothing is lost this time. Without acks=all, a leader that dies loses what no follower has fetched.",
                name
            )
        }
        0 => t!(
            "{0} is down, and no acknowledged record is lost. Start it and watch it catch up, or kill another.",
            name
        ),
        lost => t!(
            "{0} is down, and the lost counter stands at {1}. Start it and watch it catch up.",
            name,
            lost
        ),
    })
}

fn suggestion(stage: &Stage, options: &Options) -> Option<String> {
    let led = stage.columns.iter().find_map(|column| Some((column.leader?, &column.name)));
    let (Some(producer), Some((leader, partition))) = (stage.producers.first(), led) else {
        let add = || t!("Add a topic and a producer under Your cluster, then kill a broker.");
        return options.is_page().then(add);
    };
    Some(match (producer.acks == "all", stage.counters.lost > 0) {
        (true, true) => t!(
            "With acks=all, a record is acknowledged only once every in-sync replica has it. Kill broker {0}, the leader of {1}, and watch the lost counter.",
            leader,
            partition
        ),
        (true, false) => t!(
            "Try it: kill broker {0}, the leader of {1}. Watch the leader and the ISR.",
            leader,
            partition
        ),
        (false, true) => t!(
            "Now set acks to all, and kill broker {0}, the leader of {1}. Does the lost counter move?",
            leader,
            partition
        ),
        (false, false) => t!(
            "Kill broker {0}, the leader of {1}. If a follower takes over, what it had not fetched is lost. To widen that gap, cut or slow the links first.",
            leader,
            partition
        ),
    })
}

fn of_quorum(stage: &Stage) -> Option<String> {
    let mut controllers = stage.quorum.controllers.iter().map(|it| &it.process);
    Some(match controllers.find(|it| it.life.is_down()) {
        Some(down) => {
            t!("{0} is down. Start it, and watch it fetch what it has missed.", process_name(down))
        }
        None => t!(
            "Try it: kill controller {0}, the leader. Watch the timers run out.",
            stage.quorum.active?
        ),
    })
}

fn of_groups(stage: &Stage, options: &Options) -> Option<String> {
    let members = stage.groups.iter().filter(|it| it.id.is_some()).flat_map(|it| &it.consumers);
    let mut owners = members.filter(|it| !it.owned.is_empty() && it.process.life == Life::Running);
    match owners.next() {
        Some(owner) => {
            Some(t!("Try it: kill {0}. Watch what becomes of its partitions.", owner.process.name))
        }
        None => options
            .is_page()
            .then(|| t!("Add a consumer under Your cluster, and watch it take partitions.")),
    }
}
