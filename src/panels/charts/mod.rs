//! Charts of one partition over the whole run.

mod plot;

use crate::hooks::{use_selector, use_slices, use_store};
use crate::store::analysis::Sampler;
use highwater_engine::ids::{PartitionIndex, TopicPartition};
use plot::{CHARTS, Plot};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

#[component]
pub fn Charts() -> Html {
    let store = use_store();
    let (topic, partitions, in_view) = use_selector(|store| {
        let topic = store.stage().topic.as_ref();
        let (name, partitions) =
            topic.map(|it| (it.name.clone(), it.partitions)).unwrap_or_default();
        (name, partitions, store.run.focus.partition)
    });
    let chosen = use_state(|| None);
    let index = chosen.filter(|index| *index < partitions).unwrap_or(in_view);
    let partition = TopicPartition::new(&topic.as_str().into(), PartitionIndex::at(index));
    let (sampler, demand) = (use_mut_ref(Sampler::default), use_selector(Sampler::demand));
    use_slices((partition.clone(), demand), {
        let sampler = sampler.clone();
        move |steps| store.read(|store| sampler.borrow_mut().work(store, &partition, steps))
    });
    let samples = sampler.borrow().whole.clone();
    let choose = move |event: Event| {
        let select = event.target_unchecked_into::<HtmlSelectElement>();
        chosen.set(select.selected_index().try_into().ok());
    };
    html! {
        <section class="charts" aria-label={t!("Charts")} aria-busy={samples.list.is_empty().to_string()}>
            <div class="charts-key">
                <select aria-label={t!("Partition to chart")} onchange={choose}>
                    for each in 0..partitions {
                        <option selected={each == index}>{ format!("{topic}-{each}") }</option>
                    }
                </select>
                <ul>
                    <li data-kind="action">{ t!("your action") }</li>
                    <li data-kind="fault">{ t!("fault") }</li>
                    <li data-kind="loss">{ t!("loss") }</li>
                </ul>
            </div>
            <div class="charts-plots">
                for chart in 0..CHARTS.len() { <Plot {chart} samples={samples.clone()} /> }
            </div>
        </section>
    }
}
