//! The topic in view, and what the controller says of each of its partitions.

use std::rc::Rc;

use highwater_analysis::view::{Column, Health, Stage, Topic};
use yew::prelude::*;

use super::shown::use_shown;
use crate::format::{id_list, number};
use crate::glossary::Term;
use crate::hooks::{use_language, use_store};
use crate::states::{self, Tone};
use crate::store::{Action, Dialog, Form, Selection, Subject};
use crate::views::parts::access::{Inspect, askable, use_access};
use crate::views::parts::flag;
use crate::views::parts::tag::{note, tag};
use crate::widgets::{Button, Look};

#[derive(Properties, PartialEq)]
pub struct HeadingsProps {
    pub stage: Rc<Stage>,
}

#[component]
pub fn Headings(HeadingsProps { stage }: &HeadingsProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let shown = use_shown();
    let create_topic = store.callback(Action::SetDialog(Some(Dialog::Form(Form::NewTopic))));
    html! {
        <div class="logs-headings logs-row" data-alone={flag(stage.columns.len() == 1)}>
            if let Some(topic) = &stage.topic {
                { topic_heading(topic, stage, shown.replication) }
            } else if access.can_select {
                <div><Button look={Look::Primary}
                    onclick={create_topic}>{ t!("Create a topic") }</Button></div>
            }
            for column in &stage.columns {
                <PartitionHeading key={&*column.name} column={column.clone()}
                    has_transactions={stage.has_transactions()} />
            }
        </div>
    }
}

fn topic_heading(topic: &Topic, stage: &Stage, shows_replication: bool) -> Html {
    let replication = t!("replication factor {0}", topic.replication_factor);
    html! {
        <div class="logs-heading" data-topic={topic.name.clone()}>
            <Inspect selection={Selection::Topic(topic.name.clone())} class="logs-topic"
                label={t!("Inspect topic {0}", topic.name)} title={replication.clone()}>
                { t!("Topic {0}", topic.name) }
            </Inspect>
            if topic.reassigning > 0 {
                { tag(Tone::Info, t!("reassigning {0} of {1}", topic.reassigning, topic.partitions)) }
            } else if shows_replication && topic.replication_factor != stage.brokers.len() && stage.columns.len() == 1 {
                { note(replication) }
            }
            if topic.cleanup_policy.compacts { { tag(Tone::Plain, t!("compacted")) } }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct PartitionHeadingProps {
    column: Column,
    has_transactions: bool,
}

#[component]
fn PartitionHeading(
    PartitionHeadingProps { column, has_transactions }: &PartitionHeadingProps,
) -> Html {
    use_language();
    let shown = use_shown();
    let name = || column.name.clone();
    // Always shown where there are transactions, so that the heading keeps its height.
    let unheld = column.axis.high_watermark.filter(|_| *has_transactions);
    let (tone, health) = states::health(column.health);
    // The cards say plainly enough who is out of the ISR.
    let is_news = matches!(column.health, Health::UnderMinIsr | Health::Offline);
    html! {
        <div class="logs-heading" data-partition={name()}>
            <Inspect selection={Selection::Partition(name())} label={t!("Inspect partition {0}", name())}>
                { name() }
            </Inspect>
            if shown.replication {
                { fact(Subject::Leader(name()), "leader", t!("leader"), id_list(column.leader.as_slice())) }
                { fact(Subject::Isr(name()), "isr", t!("in sync (ISR)"), id_list(&column.isr)) }
            }
            if !column.elr.is_empty() {
                { fact(Subject::Isr(name()), "elr", t!("ELR"), id_list(&column.elr)) }
            }
            if let Some(offset) = column.axis.last_stable.or(unheld) {
                { fact(Subject::Partition(name()), "last-stable", t!("last stable offset"), number(offset)) }
            }
            if is_news { { askable(Subject::Partition(name()), tag(tone, health)) } }
        </div>
    }
}

fn fact(subject: Subject, id: &'static str, term: String, value: impl ToString) -> Html {
    let value = value.to_string();
    let fact = html! {
        <span class="logs-fact"><Term text={term} />{ " " }<b data-fact={id}>{ value }</b></span>
    };
    askable(subject, fact)
}
