//! One metric: its name, what it measures, its plot, and each process's value at the moment in view.

use std::rc::Rc;

use highwater_analysis::monitoring::{Graph, Line, Unit};
use highwater_wording::metrics::meaning;
use highwater_wording::phrases;
use yew::prelude::*;

use super::plot::PlotBox;
use crate::format::number;
use crate::hooks::use_language;
use crate::store::views::metrics::Axis;
use crate::store::{Selection, Subject};
use crate::views::parts::access::{Inspect, askable};
use crate::views::parts::flag;
use crate::views::parts::tag::{breakable_at_capitals, note};

#[derive(Properties, PartialEq)]
pub struct GraphProps {
    pub graph: Rc<Graph>,
    pub axis: Rc<Axis>,
}

#[component]
pub fn GraphCard(GraphProps { graph, axis }: &GraphProps) -> Html {
    use_language();
    let Graph { metric, unit, lines, left_out } = &**graph;
    let entry = |place: usize, line: &Line| {
        let value = match line.current {
            Some(value) => in_unit(value, *unit),
            None if line.answers => "–".into(),
            None => t!("no data"),
        };
        let name = &line.process;
        html! {
            <li data-node={name.clone()} data-silent={flag(!line.answers)}>
                { sample(place) }
                <Inspect selection={Selection::Process(line.kind, name.clone())} label={t!("Inspect {0}", name)}
                    title={name.clone()}>
                    <span translate="no">{ name }</span>
                </Inspect>
                { " " }
                { askable(Subject::Metric(name.clone(), *metric), html! { <b>{ value }</b> }) }
            </li>
        }
    };
    html! {
        <figure class="metrics-graph" data-metric={metric.name()}>
            <figcaption>
                <b title={metric.mbean()}>{ breakable_at_capitals(metric.name()) }</b>
                if let Some(how) = how_it_is_read(*unit) { { " " }{ note(how) } }
                <p class="note">{ meaning(*metric) }</p>
            </figcaption>
            <PlotBox graph={graph.clone()} axis={axis.clone()} />
            <ul class="metrics-values">
                for (place, line) in lines.iter().enumerate() { { entry(place, line) } }
                if *left_out > 0 { <li>{ note(t!("and {left_out} more")) }</li> }
            </ul>
        </figure>
    }
}

/// A name that ends in `PerSec` or `-total` does not always say which of the two is drawn.
fn how_it_is_read(unit: Unit) -> Option<String> {
    match unit {
        Unit::Level | Unit::NodeId | Unit::Millis => None,
        Unit::Total => Some(t!("(count so far)")),
        Unit::PerSecond | Unit::BytesPerSecond => Some(t!("(rate)")),
    }
}

pub fn in_unit(value: f64, unit: Unit) -> String {
    let rounded = match value < 10.0 {
        true => ((value * 10.0).round() / 10.0).to_string(),
        false => number(value.round()),
    };
    match unit {
        Unit::Level | Unit::NodeId | Unit::Total => rounded,
        Unit::PerSecond => format!("{rounded}/s"),
        Unit::BytesPerSecond => phrases::speed(value.round() as u64),
        Unit::Millis if value < 1000.0 => format!("{rounded} ms"),
        Unit::Millis => crate::format::seconds(value as u64),
    }
}

/// A stretch of the line at this place.
pub fn sample(place: usize) -> Html {
    html! {
        <svg class="metrics-sample" aria-hidden="true">
            <path class="metrics-line" data-place={place.to_string()} d="M1 5h17" />
        </svg>
    }
}
