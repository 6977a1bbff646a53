//! What the Cluster view draws of a stage, and how much of it fits.

mod clients;
mod faults;
mod fit;
mod holdings;
mod party;
mod route;
mod wires;

pub use clients::{Client, Clients};
pub use faults::{Effect, Enclosure, Faults, Reach};
pub use fit::Fit;
pub use holdings::{Held, Holdings, Standing, Tally};
pub use party::{Party, Tool, heal_all};
pub use route::{Request, Route, Router};
pub use wires::{Wire, port_of_brokers};

use std::rc::Rc;

use highwater_analysis::view::{Cluster, Controller, Kind, PartitionId, Process, Stage, Topic};
use highwater_session::Session;
use highwater_syntax::Detail;

use super::Links;
use crate::store::{Control, Panel, Selection, Side, Store};

/// The picture, from top to bottom.
#[derive(PartialEq)]
pub struct Map {
    pub topics: Rc<[Topic]>,
    /// The clients and controllers that are in no zone.
    pub producers: Clients,
    pub controllers: Vec<Voter>,
    pub sites: Vec<Site>,
    pub consumers: Clients,
    pub wires: Vec<Wire>,
    pub fit: Fit,
    pub shows_replication: bool,
    /// The partition that is being inspected.
    pub selected: Option<PartitionId>,
}

/// A zone, or the brokers that are in none.
#[derive(Default, PartialEq)]
pub struct Site {
    pub zone: Option<String>,
    pub enclosure: Option<Enclosure>,
    pub controllers: Vec<Voter>,
    pub producers: Clients,
    pub servers: Vec<Server>,
    pub consumers: Clients,
}

#[derive(Clone, PartialEq)]
pub struct Server {
    pub process: Process,
    pub is_fenced: bool,
    /// A combined node's other half.
    pub controller: Option<Voter>,
    pub holdings: Holdings,
    pub marks: Marks,
}

#[derive(Clone, PartialEq)]
pub struct Voter {
    pub controller: Controller,
    pub marks: Marks,
}

/// The faults that are told on a process, since no line shows them.
#[derive(Clone, Default, PartialEq)]
pub struct Marks {
    pub enclosure: Option<Enclosure>,
    pub links: Links,
}

/// What the map is made to fit.
#[derive(Clone, Copy)]
pub struct Room {
    /// In em.
    pub width: f64,
    /// The user has asked to see each member of a crowd.
    pub lists_all_clients: bool,
}

impl Store {
    /// None unless the Cluster view is in force.
    pub fn cluster_map(&self, of_compared_run: bool, room: Room) -> Option<Map> {
        let stage = self.stage_of(of_compared_run);
        let cluster = stage.cluster.as_ref()?;
        let shows = |detail| stage.details.shows(detail, self.options.has_panel(Panel::Clients));
        let mut clients = clients::all(stage);
        clients.retain(|it| {
            shows(if it.is_producer() { Detail::Producers } else { Detail::Consumers })
        });
        let selection = match &self.ui.side {
            Side::Inspector(selection) if !self.talk.is_presenting() => Some(selection),
            _ => None,
        };
        let session = self.timeline_of(of_compared_run).session();
        let lit = self.run.spotlight.iter().find_map(|name| cluster.partition_named(name));
        Some(Map::new(session, stage, cluster, clients, selection, lit, room))
    }

    /// Whether links can be cut, slowed and healed by pointing.
    pub fn offers_link_tools(&self) -> bool {
        let is_asked_for = !self.options.is_page() && self.options.has_panel(Panel::Network);
        let matters = is_asked_for || !self.is_narrated() || heal_all(self.stage()).is_some();
        (is_asked_for || self.options.has_control(Control::Menus))
            && !self.talk.is_presenting()
            && self.stage().details.shows(Detail::Buttons, matters)
    }
}

impl Map {
    fn new(
        session: &Session,
        stage: &Stage,
        cluster: &Cluster,
        clients: Vec<Client>,
        selection: Option<&Selection>,
        lit: Option<PartitionId>,
        room: Room,
    ) -> Map {
        let is_replicated =
            cluster.topics.iter().any(|it| it.replication_factor > 1 || it.reassigning > 0);
        let mut map = Map {
            topics: cluster.topics.as_slice().into(),
            producers: Clients::default(),
            controllers: Vec::new(),
            sites: Vec::new(),
            consumers: Clients::default(),
            wires: Vec::new(),
            fit: Fit::default(),
            shows_replication: stage.details.shows(Detail::Replication, is_replicated),
            selected: match selection {
                Some(Selection::Partition(name)) => cluster.partition_named(name),
                _ => None,
            },
        };
        let mut faults = Faults::of(stage);
        let shows_controllers = stage.details.shows(Detail::Controllers, true);
        let clients = clients::thin_out(clients, &faults, room.lists_all_clients);
        faults.keep_lines_between(|process| match process.kind {
            Kind::Broker => !fit::is_crowded(stage),
            Kind::Controller => shows_controllers,
            _ => clients.iter().any(|(it, is_drawn)| *is_drawn && it.process.name == process.name),
        });

        map.add_servers(stage, cluster, &faults, map.selected.or(lit));
        for controller in stage.quorum.controllers.iter().filter(|_| shows_controllers) {
            map.add_controller(controller, stage, &faults);
        }
        let mut flows = Vec::new();
        for (mut client, is_drawn) in clients {
            if is_drawn {
                let own = client.flows(session, cluster);
                client.name_reads(&own, cluster);
                flows.extend(own);
            }
            map.add_client(client, is_drawn, stage, &faults);
        }
        for site in &mut map.sites {
            site.enclosure = site.zone.clone().and_then(|it| faults.around(&Party::Zone(it)));
        }
        map.fit = Fit::of(stage, &map.sites, room.width);
        for server in map.servers().filter(|_| map.shows_replication && !map.fit.is_crowded) {
            flows.extend(cluster.flows_of(session, &server.process.name));
        }
        map.wires = wires::wires(stage, &flows, &map, &faults, selection);
        map
    }

    fn add_servers(
        &mut self,
        stage: &Stage,
        cluster: &Cluster,
        faults: &Faults,
        singled_out: Option<PartitionId>,
    ) {
        let holdings = holdings::of_each(stage, cluster, self.shows_replication, singled_out);
        for (broker, holdings) in stage.brokers.iter().zip(holdings) {
            self.site(stage.zones.get(&broker.process.name)).servers.push(Server {
                process: broker.process.clone(),
                is_fenced: broker.fenced,
                controller: None,
                holdings,
                marks: faults.marks(&broker.process),
            });
        }
    }

    fn add_controller(&mut self, controller: &Controller, stage: &Stage, faults: &Faults) {
        // Its timers are the Quorum view's subject.
        let mut voter = Voter { controller: controller.clone(), marks: Marks::default() };
        voter.controller.process.countdown = None;
        let name = &controller.process.name;
        let mut servers = self.sites.iter_mut().flat_map(|site| &mut site.servers);
        if let Some(combined) = servers.find(|it| it.process.name == *name) {
            combined.controller = Some(voter);
            return;
        }
        voter.marks = faults.marks(&controller.process);
        match stage.zones.get(name) {
            None => self.controllers.push(voter),
            zone => self.site(zone).controllers.push(voter),
        }
    }

    fn add_client(&mut self, client: Client, is_drawn: bool, stage: &Stage, faults: &Faults) {
        let (producers, consumers) = match stage.zones.get(&client.process.name) {
            None => (&mut self.producers, &mut self.consumers),
            zone => {
                let site = self.site(zone);
                (&mut site.producers, &mut site.consumers)
            }
        };
        let row = if client.is_producer() { producers } else { consumers };
        if is_drawn {
            row.drawn.push(Client { marks: faults.marks(&client.process), ..client });
        } else {
            row.more += 1;
        }
    }

    fn site(&mut self, zone: Option<&String>) -> &mut Site {
        let index =
            self.sites.iter().position(|it| it.zone.as_ref() == zone).unwrap_or_else(|| {
                self.sites.push(Site { zone: zone.cloned(), ..Site::default() });
                self.sites.len() - 1
            });
        &mut self.sites[index]
    }

    /// Whether the one topic is drawn as a band across the brokers. It takes a single row of them,
    /// and each partition in only one place.
    pub fn is_banded(&self) -> bool {
        let is_listed = |it: &Server| matches!(it.holdings, Holdings::Large(_) | Holdings::Rows(_));
        self.topics.len() == 1
            && !self.shows_replication
            && self.fit.has_room_for_band
            && self.servers().all(is_listed)
    }

    pub fn servers(&self) -> impl Iterator<Item = &Server> {
        self.sites.iter().flat_map(|site| &site.servers)
    }

    /// Every process that is drawn. A combined node counts once, as a broker.
    pub fn processes(&self) -> Vec<&Process> {
        fn of_clients(row: &Clients) -> impl Iterator<Item = &Process> {
            row.drawn.iter().map(|it| &it.process)
        }
        let mut all = Vec::from_iter(of_clients(&self.producers));
        all.extend(self.controllers.iter().map(|it| &it.controller.process));
        for site in &self.sites {
            all.extend(site.controllers.iter().map(|it| &it.controller.process));
            all.extend(of_clients(&site.producers));
            all.extend(site.servers.iter().map(|it| &it.process));
            all.extend(of_clients(&site.consumers));
        }
        all.extend(of_clients(&self.consumers));
        all
    }
}
