//! Sheets, read and pressed as a user would, against a real store.

mod clients;
mod operations;
mod resources;

use std::rc::Rc;

use highwater_analysis::view::Kind;

use super::{Fact, Offer, Sheet, additions, operations};
use crate::store::{Action, Options, Playback, Refused, Selection, Side, Store, TickingClock};

struct Visit(Store);

impl Visit {
    fn at_end_of(script: &str) -> Visit {
        let mut store = Store::page(Rc::new(TickingClock::default()));
        store.apply(Action::OpenAsOwn(script.into())).unwrap();
        store.apply(Playback::Finish).unwrap();
        let mut visit = Visit(store);
        visit.wait(0);
        visit
    }

    fn wait(&mut self, seconds: u64) {
        while self.0.timeline().is_seeking() {
            self.0.frame(50_000);
        }
        if seconds > 0 {
            self.0.apply(Playback::Seek(self.0.timeline().now() + seconds * 1000)).unwrap();
            self.wait(0);
        }
    }

    fn act(&mut self, lines: &str) {
        self.0.apply(Action::Act(lines.into())).unwrap();
    }

    fn fact(&self, query: &str) -> String {
        self.0.session().fact(query).unwrap()
    }

    fn sheet(&self, selection: &Selection) -> Sheet {
        Sheet::of(&self.0, selection).unwrap()
    }

    fn facts(&self, selection: &Selection) -> Vec<Fact> {
        self.sheet(selection).sections.into_iter().flat_map(|section| section.facts).collect()
    }

    /// The value of the first fact with this name.
    fn read(&self, selection: &Selection, name: &str) -> String {
        let fact = self.facts(selection).into_iter().find(|fact| fact.name.text == name);
        fact.unwrap_or_else(|| panic!("{selection:?} shows no {name}")).value.text
    }

    fn offers(&self, selection: &Selection) -> Vec<Offer> {
        let sections = self.sheet(selection).sections.into_iter();
        sections.flat_map(|section| section.offers).filter(|offer| offer.is_available).collect()
    }

    fn try_press(&mut self, offers: &[Offer], name: &str) -> Result<(), Refused> {
        let offer = offers.iter().find(|offer| name_of(offer) == name);
        let offer = offer.unwrap_or_else(|| panic!("{name} is not offered"));
        offer.deed.actions(&self.0).into_iter().try_for_each(|action| self.0.apply(action))
    }

    fn press(&mut self, selection: &Selection, name: &str) {
        self.try_press(&self.offers(selection), name).unwrap();
    }

    fn choose_from_menu(&mut self, name: &str) {
        let offers = [additions().to_vec(), operations(self.0.stage())].concat();
        self.try_press(&offers, name).unwrap();
    }
}

fn name_of(offer: &Offer) -> &str {
    offer.label.as_ref().unwrap_or(&offer.text)
}

fn process(kind: Kind, name: &str) -> Selection {
    Selection::Process(kind, name.into())
}

fn broker(id: i32) -> Selection {
    process(Kind::Broker, &format!("b{id}"))
}

fn orders() -> Selection {
    Selection::Topic("orders".into())
}

fn orders_0() -> Selection {
    Selection::Partition("orders-0".into())
}

const EVERYTHING: &str = "cluster brokers=4 racks=a,b quorum=dynamic
topic orders partitions=2
topic results
producer shop topic=orders rate=2/s keys=ann,dan
producer \"the till\" topic=orders transactional.id=till
consumer bill topics=orders group.id=billing
consumer loner assign=orders-0
share-consumer worker topics=orders group.id=workers
processor job from=orders to=results transactional.id=job sink=dedupe
slow b1 b2 10ms
wait 15s
";

fn everything_in(store: &Store) -> Vec<Selection> {
    let processes = store.stage().processes().into_iter();
    let mut all: Vec<_> = processes.map(|it| process(it.kind, &it.name)).collect();
    all.extend([orders(), orders_0(), Selection::Partition("results-0".into()), Selection::Quorum]);
    all.extend(["billing", "workers"].map(|id| Selection::Group(id.into())));
    all.push(Selection::Link("b1".into(), "the till".into()));
    all
}

#[test]
fn every_line_on_offer_is_one_that_the_script_understands() {
    let visit = Visit::at_end_of(EVERYTHING);
    let offers = everything_in(&visit.0).into_iter().flat_map(|it| visit.offers(&it));
    let actions = offers.flat_map(|offer| offer.deed.actions(&visit.0));
    let lines: Vec<_> = actions
        .filter_map(|it| if let Action::Act(line) = it { Some(line) } else { None })
        .collect();
    assert!(lines.len() > 100);
    for line in lines {
        let refusal = visit.0.session().clone().act(&line).err().map(|it| it.to_string());
        // Kafka itself may have reasons to say no.
        let is_fair = line.starts_with("remove-broker") || line.contains("-election.sh");
        assert!(refusal.is_none() || is_fair, "{line}: {refusal:?}");
    }
}

#[test]
fn every_mention_leads_to_a_sheet() {
    let visit = Visit::at_end_of(EVERYTHING);
    let facts = everything_in(&visit.0).into_iter().flat_map(|it| visit.facts(&it));
    let targets: Vec<_> =
        facts.flat_map(|it| [it.name.leads_to, it.value.leads_to]).flatten().collect();
    assert!(targets.contains(&orders()) && targets.contains(&Selection::Group("billing".into())));
    for target in targets {
        assert!(Sheet::of(&visit.0, &target).is_some(), "{target:?}");
    }
}

#[test]
fn what_a_rewind_takes_away_has_no_sheet() {
    let mut visit = Visit::at_end_of("cluster\ntopic orders\nwait 1s\n");
    let start = visit.0.timeline().now();
    visit.wait(1);
    visit.act("add-broker\ntopic late\nconsumer app topics=orders\nproducer shop topic=orders");
    visit.wait(5);
    let latecomers = [
        broker(4),
        process(Kind::Consumer, "app"),
        process(Kind::Producer, "shop"),
        Selection::Group("app".into()),
        Selection::Topic("late".into()),
        Selection::Partition("late-0".into()),
        Selection::Link("b1".into(), "b4".into()),
    ];
    assert!(latecomers.iter().all(|it| Sheet::of(&visit.0, it).is_some()));
    visit.0.apply(Playback::Seek(start)).unwrap();
    visit.wait(0);
    assert!(latecomers.iter().all(|it| Sheet::of(&visit.0, it).is_none()));
}

#[test]
fn an_internal_topic_comes_into_view_and_leads_back() {
    let mut visit = Visit::at_end_of(EVERYTHING);
    visit.press(&orders(), "Show __consumer_offsets");
    let offsets = Selection::Topic("__consumer_offsets".into());
    assert_eq!(visit.0.ui.side, Side::Inspector(offsets.clone()));
    assert_eq!(visit.0.run.topic(), "__consumer_offsets");
    visit.press(&offsets, "Show orders");
    assert_eq!(visit.0.run.topic(), "orders");
}

#[test]
fn a_tools_output_is_not_left_behind_the_inspector() {
    let mut visit = Visit::at_end_of(EVERYTHING);
    visit.0.apply(Action::Select(orders())).unwrap();
    visit.press(&orders(), "Describe");
    visit.wait(2);
    assert_eq!(visit.0.ui.side, Side::Story);
    assert!(visit.0.story(false).iter().any(|entry| entry.text.contains("PartitionCount: 2")));
}

#[test]
fn an_element_without_the_kill_control_offers_no_kill() {
    let mut visit = Visit::at_end_of(EVERYTHING);
    let kills = |visit: &Visit| visit.offers(&broker(1)).iter().any(|offer| offer.text == "Kill");
    assert!(kills(&visit));
    let options = Options::of_element(&[("controls", "menus"), ("panels", "")]).unwrap();
    visit.0.apply(Action::SetOptions(options.into())).unwrap();
    assert!(!kills(&visit));
}

#[test]
fn a_long_list_is_cut_off_and_counted() {
    let visit = Visit::at_end_of("cluster\ntopic orders partitions=100\n");
    let sections = visit.sheet(&broker(1)).sections;
    let replicas = sections.iter().find(|section| section.title == "Replicas").unwrap();
    assert_eq!((replicas.facts.len(), replicas.note.as_deref()), (24, Some("And 76 more.")));
}
