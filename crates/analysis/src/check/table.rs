//! The failure report's table and notes, in words.

use highwater_wording::duration;
use highwater_wording::language::translate;

use super::trial::usual_wait;
use super::uses::Role;
use super::{Ailment, Blocker, Case, Check, Fault, Finding, Loss, Outage, Service, WATCHED_MS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Fine,
    Interrupted,
    Broken,
    /// An alert has fired, which is neither good nor bad.
    Alerted,
}

pub struct Cell {
    pub grade: Grade,
    pub value: String,
    pub detail: String,
    /// Why it is broken. At most one cell of a row has this.
    pub reason: Option<String>,
}

impl Check {
    /// Those that the cluster's clients depend on, and the controller.
    fn services(&self) -> impl Iterator<Item = Service> {
        let is_used = |role| self.scene.uses_as(role).next().is_some();
        let has_lists = self.scene.uses.iter().any(|it| !it.profile.reach.bootstrap.is_empty());
        let optional = [
            is_used(Role::Transacts).then_some(Service::Transactions),
            is_used(Role::Shares).then_some(Service::ShareGroups),
            has_lists.then_some(Service::Bootstrap),
        ];
        let always = [Service::Writes, Service::Reads, Service::Commits];
        always.into_iter().chain(optional.into_iter().flatten()).chain([Service::Controller])
    }

    /// A title for each of a row's [`Self::cells`].
    pub fn columns(&self) -> Vec<&'static str> {
        let title = |service| match service {
            Service::Writes => translate("Writable"),
            Service::Reads => translate("Readable"),
            Service::Commits => translate("Groups commit"),
            Service::Transactions => translate("Transactions commit"),
            Service::ShareGroups => translate("Share groups acknowledge"),
            Service::Bootstrap => translate("Clients can start"),
            Service::Controller => translate("Controller"),
        };
        self.services()
            .map(title)
            .chain([translate("Acknowledged, then lost"), translate("Alerts")])
            .collect()
    }

    /// What is lost, and how.
    pub fn label(&self, case: &Case) -> [String; 2] {
        let nodes = case.names.replace(',', " + ");
        let active = self.scene.session.active_controller();
        let what = match &case.loss {
            Loss::Nothing => return [t!("Nothing"), String::new()],
            Loss::Rack(rack) => t!("Rack {rack}"),
            _ if case.nodes == active.as_slice() => t!("{nodes} (active controller)"),
            _ => nodes,
        };
        let how = match case.fault {
            Fault::Kill => t!("kill"),
            Fault::PowerOff => t!("power loss"),
            Fault::Isolate => t!("isolation"),
        };
        [what, how]
    }

    pub fn cells(&self, finding: &Finding) -> Vec<Cell> {
        let &Finding { lost, stranded, .. } = finding;
        let (grade, value) = match lost {
            _ if !finding.was_tried() => (Grade::Interrupted, t!("Not tried")),
            0 => (if stranded > 0 { Grade::Broken } else { Grade::Fine }, t!("None")),
            _ => (Grade::Broken, t!("{lost} {lost|record|records}")),
        };
        let detail = match stranded {
            0 => String::new(),
            _ => t!("{stranded} {stranded|partition stays|partitions stay} offline"),
        };
        let cells = self.services().map(|service| self.cell(finding, service));
        cells.chain([Cell { grade, value, detail, reason: None }, finding.alerts_cell()]).collect()
    }

    fn cell(&self, finding: &Finding, service: Service) -> Cell {
        let Outage { wait, down, of } = finding.outage(service);
        let is_blocked = finding.blocked.as_ref().is_some_and(|(blocked, _)| *blocked == service);
        let (grade, value) = if down > 0 || is_blocked && finding.was_tried() {
            (Grade::Broken, t!("No"))
        } else if of == 0 {
            (Grade::Interrupted, t!("Not tried"))
        } else if wait > usual_wait(self.scene.session.world()) + finding.linger {
            (Grade::Interrupted, t!("After {}", duration(wait)))
        } else {
            (Grade::Fine, t!("Yes"))
        };
        let detail = match service {
            _ if down == 0 => String::new(),
            Service::Writes | Service::Reads => t!("{down} of {of} {of|partition|partitions}"),
            Service::Bootstrap => t!("{down} of {of} bootstrap {of|list|lists}"),
            Service::Controller => String::new(),
            _ => t!("{down} of {of} {of|coordinator|coordinators}"),
        };
        Cell { grade, value, detail, reason: finding.reason().filter(|_| is_blocked) }
    }

    /// What a reader must know of how far the report reaches.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for coverage in self.coverage.iter().filter(|it| it.is_sample()) {
            let (tried, possible) = (coverage.tried, coverage.possible);
            notes.push(match coverage.brokers {
                None => t!("Sampled: {tried} of {possible} racks."),
                Some(1) => t!("Sampled: {tried} of {possible} brokers."),
                Some(2) => t!("Sampled: {tried} of {possible} pairs of brokers."),
                Some(size) => t!("Sampled: {tried} sets of {size} brokers."),
            });
        }
        if self.is_sampled() {
            notes.push(t!(
                "Before a promise is granted, cases are added for each kind of harm that the sample leaves out."
            ));
        }
        if self.scene.has_added_topic {
            notes.push(t!(
                "The cluster has no topic, so one was made with its default replication factor."
            ));
        }
        notes.push(t!(
            "Probes try one partition and one coordinator of each kind, with your clients' settings or \
             else Kafka's defaults. \"No\" means not within {}. To survive is to have no \"No\" but the \
             controller's, and to lose nothing.",
            duration(WATCHED_MS)
        ));
        notes.push(super::alerts::note());
        notes
    }
}

impl Finding {
    /// Why something stays down, by one example.
    pub fn reason(&self) -> Option<String> {
        Some(match &self.blocked.as_ref()?.1 {
            Blocker::Partition(name, Ailment::NoLeader) => t!("{name} has no leader."),
            Blocker::Partition(name, Ailment::BelowMinIsr { isr, min_isr }) => {
                t!("{name} has {isr} in sync, and min.insync.replicas needs {min_isr}.")
            }
            Blocker::Partition(name, Ailment::StaleIsr) => {
                t!("No controller takes the lost broker out of the ISR of {name}.")
            }
            Blocker::Partition(name, Ailment::Unseen) => {
                t!("{name} acknowledges writes that a consumer does not get to read.")
            }
            Blocker::Partition(name, Ailment::Unknown) => {
                t!("{name} has a leader, but a client that needs it gets nothing through.")
            }
            Blocker::NoTopic(topic) => {
                t!("{topic} does not exist, and the cluster does not create it.")
            }
            Blocker::NoBootstrapServer(client) => {
                t!("{client} could not start again: no broker in its bootstrap.servers answers.")
            }
            Blocker::ClientExits(client) => {
                t!("{client} exits each time that it is started again.")
            }
            Blocker::NoRoomForProbes => {
                t!("The probes and your clients together are more than a run can have.")
            }
        })
    }
}
