//! The settings that decide durability, and the counters that show what they cost.

use highwater_syntax::quote;
use yew::prelude::*;

use super::{Counters, Setting};
use crate::hooks::{use_language, use_options, use_selector};
use crate::store::Control;

/// The others are set in the inspector.
const MOST_PRODUCERS: usize = 2;
const MOST_MIN_ISR_CHOICES: usize = 7;

#[component]
pub fn Toolbar() -> Html {
    let options = use_options();
    let is_comparing = use_selector(|store| store.run.compared.is_some());
    let producers = use_selector(|store| {
        let stage = store.stage();
        let topic = stage.topic.as_ref().map(|topic| &topic.name);
        let writers = stage.producers.iter().filter(|producer| Some(&producer.topic) == topic);
        writers
            .filter(|it| !it.process.is_outside)
            .take(MOST_PRODUCERS)
            .map(|it| (it.process.name.clone(), it.acks.clone()))
            .collect::<Vec<_>>()
    });
    let topic = use_selector(|store| store.stage().topic.clone());
    let is_named = producers.len() > 1;
    let [has_acks, has_min_isr] =
        use_selector(|store| [Control::Acks, Control::MinIsr].map(|it| store.shows_setting(it)));
    // With one replica there is nothing to choose.
    let topic = topic.filter(|it| has_min_isr && it.replication_factor.max(it.min_isr) > 1);
    html! {
        <div class="toolbar">
            <div class="toolbar-settings">
                if has_acks {
                    for (producer, acks) in producers {
                        <AcksSetting key={producer.clone()} producer={producer.clone()} {acks} {is_named} />
                    }
                }
                if let Some(topic) = topic {
                    <MinIsrSetting topic={topic.name} min_isr={topic.min_isr} replicas={topic.replication_factor} />
                }
                // The page has it in the controllers' inspector.
                if !options.is_page() && options.has_control(Control::Elr) { <ElrSetting /> }
            </div>
            if !is_comparing { <Counters /> }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct AcksSettingProps {
    pub producer: AttrValue,
    pub acks: AttrValue,
    /// Says whose it is.
    #[prop_or_default]
    pub is_named: bool,
}

#[component]
pub fn AcksSetting(AcksSettingProps { producer, acks, is_named }: &AcksSettingProps) -> Html {
    use_language();
    let choice = |value: &str| (value.into(), format!("set {} acks={value}", quote(producer)));
    html! {
        <Setting subject={producer} setting="acks" current={acks}
            name={is_named.then(|| AttrValue::from(format!("{producer} acks")))}
            choices={["0", "1", "all"].map(choice).to_vec()}
            help={t!("Who must have a record before the producer is told that it is written: nobody, the leader, or every in-sync replica.")} />
    }
}

#[derive(Properties, PartialEq)]
struct MinIsrSettingProps {
    topic: AttrValue,
    min_isr: usize,
    replicas: usize,
}

#[component]
fn MinIsrSetting(MinIsrSettingProps { topic, min_isr, replicas }: &MinIsrSettingProps) -> Html {
    use_language();
    let choice = |count: usize| {
        (count.to_string(), format!("set {} min.insync.replicas={count} &", quote(topic)))
    };
    let most = (*replicas).max(*min_isr).min(MOST_MIN_ISR_CHOICES);
    html! {
        <Setting subject={topic} setting="min.insync.replicas" current={min_isr.to_string()}
            choices={(1..=most).map(choice).collect::<Vec<_>>()}
            help={t!("With fewer in-sync replicas than this, acks=all writes are refused and the high watermark stands still.")} />
    }
}

#[component]
pub fn ElrSetting() -> Html {
    let is_enabled = use_selector(|store| store.stage().elr_enabled);
    let choice = |(value, verb, level): (&str, &str, u8)| {
        let feature = format!("eligible.leader.replicas.version={level}");
        (value.into(), format!("kafka-features.sh {verb} --feature {feature} &"))
    };
    html! {
        <Setting subject="" setting="elr" name="ELR" current={if is_enabled { "on" } else { "off" }}
            choices={[("off", "downgrade", 0), ("on", "upgrade", 1)].map(choice).to_vec()}
            help={t!("Eligible leader replicas: the controller remembers who left a too-small ISR with every committed record, and may elect them.")} />
    }
}
