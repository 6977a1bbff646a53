//! What can be done to the cluster as a whole.

use highwater_analysis::view::Stage;
use highwater_syntax::quote;

use super::Offer;
use crate::store::Form;

pub fn additions() -> [Offer; 8] {
    [
        Offer::form(t!("Topic…"), Form::NewTopic)
            .detail(t!("Any number of partitions and replicas")),
        Offer::form(t!("Producer…"), Form::NewProducer)
            .detail(t!("With its own rate, keys and acks")),
        Offer::form(t!("Consumer…"), Form::NewConsumer)
            .detail(t!("In a new group or an existing one")),
        Offer::form(t!("Share consumer…"), Form::NewShareConsumer)
            .detail(t!("Takes records one by one, as from a queue")),
        Offer::form(t!("Transactional producer…"), Form::NewTransactionalProducer)
            .detail(t!("You begin, send, and commit or abort")),
        Offer::form(t!("Processor…"), Form::NewProcessor)
            .detail(t!("Reads one topic and writes another")),
        Offer::form(t!("Broker…"), Form::NewBroker)
            .detail(t!("It holds nothing until replicas are moved to it")),
        Offer::line(t!("Controller"), "add-controller".into())
            .detail(t!("An observer, until you add it to a dynamic quorum")),
    ]
}

pub fn operations(stage: &Stage) -> Vec<Offer> {
    let elect = "kafka-leader-election.sh --election-type preferred --all-topic-partitions &";
    let mut offers = vec![
        Offer::line(t!("Rolling restart"), "rolling-restart &".into())
            .detail(t!("Stop and start each broker in turn")),
        Offer::line(t!("Preferred election"), elect.into())
            .detail(t!("The first replica leads again, if it is in sync")),
    ];
    offers.extend(stage.racks().into_iter().map(|rack| kill_or_start_rack(stage, rack)));
    offers
}

fn kill_or_start_rack(stage: &Stage, rack: &str) -> Offer {
    let target = quote(&format!("rack:{rack}"));
    let mut brokers = stage.brokers.iter().filter(|broker| broker.rack.as_deref() == Some(rack));
    if brokers.all(|broker| broker.process.life.is_down()) {
        Offer::line(t!("Start rack {0}", rack), format!("start {target}"))
            .detail(t!("Every broker in it"))
    } else {
        Offer::line(t!("Kill rack {0}", rack), format!("kill {target}"))
            .detail(t!("Every broker in it at once"))
    }
}
