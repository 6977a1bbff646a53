//! The lines of a graph, over the faults and the alerts. A click on a point asks why.

use std::rc::Rc;

use highwater_session::monitoring::rule;
use highwater_syntax::{Alert, Keyword};
use web_sys::Element;
use yew::prelude::*;

use super::graph::{GraphProps, in_unit};
use crate::hooks::{Size, use_size, use_store};
use crate::store::views::metrics::{Axis, Plot};
use crate::store::{Action, Question, Subject};
use crate::views::parts::access::use_access;
use crate::views::parts::flag;

/// The keyboard reaches the same through the timeline, and the values under the plot.
#[component]
pub fn PlotBox(GraphProps { graph, axis }: &GraphProps) -> Html {
    let (store, access, node) = (use_store(), use_access(), use_node_ref());
    let size = use_size(node.clone());
    let plot = Plot::new(graph, axis, size.width, size.height);
    let alert = Alert::ALL.iter().find(|&&alert| rule(alert).test.metric() == Some(graph.metric));
    let onclick = access.can_ask.then(|| {
        let (graph, axis, node) = (graph.clone(), axis.clone(), node.clone());
        move |click: MouseEvent| {
            let Some(area) = node.cast::<Element>().map(|it| it.get_bounding_client_rect()) else {
                return;
            };
            let plot = Plot::new(&graph, &axis, area.width(), area.height());
            let (x, y) = (
                f64::from(click.client_x()) - area.left(),
                f64::from(click.client_y()) - area.top(),
            );
            let Some((line, at)) = plot.point_at(x, y) else { return };
            let subject = Subject::Metric(line.process.clone(), graph.metric);
            let question = Question { subject, is_of_compared_run: access.of_compared_run };
            store.dispatch(Action::AskAt(at, question));
        }
    });
    html! {
        <div class="metrics-scaled" aria-hidden="true">
            <div class="metrics-scale">
                <span>{ in_unit(plot.top, graph.unit) }</span><span>{ plot.bottom }</span>
            </div>
            <div ref={node} class="metrics-plot" data-clickable={flag(onclick.is_some())} {onclick}>
                <svg>
                    <Backdrop alert={alert.copied()} axis={axis.clone()} {size} />
                    for place in 0..graph.lines.len() {
                        <path class="metrics-line" data-place={place.to_string()} d={plot.path(place)} />
                    }
                    <Veil axis={axis.clone()} {size} />
                </svg>
            </div>
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct LayerProps {
    /// The one whose firing is shaded.
    #[prop_or_default]
    pub alert: Option<Alert>,
    pub axis: Rc<Axis>,
    pub size: Size,
}

#[component]
pub fn Backdrop(LayerProps { alert, axis, size }: &LayerProps) -> Html {
    let firings = axis.firings.iter().filter(|firing| Some(firing.alert) == *alert);
    html! {
        <g>
            for firing in firings {
                <path class="metrics-firing" d={band(axis, *size, firing.from, firing.until.unwrap_or(axis.sampled_until))} />
            }
            for (at, kind) in &axis.marks {
                <path class="metrics-mark" data-kind={kind.name()} d={upright(axis, *size, *at)} />
            }
        </g>
    }
}

/// Marks the moment in view, and dims what comes after it.
#[component]
pub fn Veil(LayerProps { axis, size, .. }: &LayerProps) -> Html {
    html! {
        if axis.now < axis.sampled_until {
            <path class="metrics-later" d={band(axis, *size, axis.now, axis.end)} />
            <path class="metrics-now" d={upright(axis, *size, axis.now)} />
        }
    }
}

fn upright(axis: &Axis, size: Size, at: u64) -> String {
    format!("M{:.1} 0v{}", axis.share(at) * size.width, size.height)
}

/// At least a pixel or two wide, so that a short one shows in a long run.
fn band(axis: &Axis, size: Size, from: u64, until: u64) -> String {
    let width = ((axis.share(until) - axis.share(from)) * size.width).max(2.0);
    format!("{}h{width:.1}V0z", upright(axis, size, from))
}
