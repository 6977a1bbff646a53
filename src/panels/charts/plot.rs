//! One chart: its curves, their values at the moment in view, and the faults.

use std::rc::Rc;

use highwater_analysis::charts::Sample;
use highwater_wording::language::{phrase, translate};
use web_sys::Element;
use yew::prelude::*;

use crate::format::{clock_in_seconds, number};
use crate::hooks::{use_selector, use_store};
use crate::store::Playback;
use crate::store::analysis::Samples;

/// A curve's name, and its value in a sample.
type Series = (&'static str, fn(&Sample) -> Option<i64>);

/// The first of a chart's curves is drawn solid, and the second dashed.
pub const CHARTS: [&[Series]; 4] = [
    &[(phrase("log end"), |it| it.log_end), (phrase("high watermark"), |it| it.high_watermark)],
    &[(phrase("ISR size"), |it| it.isr_size), ("min.insync.replicas", |it| it.min_isr)],
    &[(phrase("follower lag"), |it| it.follower_lag), (phrase("group lag"), |it| it.group_lag)],
    &[(phrase("ack latency in ms, on the simulated network"), |it| it.latency)],
];

#[derive(Properties, PartialEq)]
pub struct PlotProps {
    /// An index into [`CHARTS`].
    pub chart: usize,
    pub samples: Rc<Samples>,
}

/// One unit across is a sample, and the height is 100.
#[component]
pub fn Plot(PlotProps { chart, samples }: &PlotProps) -> Html {
    let (store, picture, series) = (use_store(), use_node_ref(), CHARTS[*chart]);
    let in_view = use_selector({
        let samples = samples.clone();
        move |store| samples.index_at(store.timeline().now())
    });
    let drawn = use_memo((*chart, samples.clone()), |_| {
        let top = highest(samples, series);
        (
            top,
            series
                .iter()
                .map(|series| curve(samples, series, top).into())
                .collect::<Vec<AttrValue>>(),
        )
    });
    let (top, curves) = &*drawn;
    let seek = {
        let (picture, span) = (picture.clone(), samples.span());
        move |click: MouseEvent| {
            let Some(picture) = picture.cast::<Element>() else { return };
            let area = picture.get_bounding_client_rect();
            let share = (f64::from(click.client_x()) - area.left()) / area.width();
            let end = store.read(|store| store.timeline().end());
            store.dispatch(Playback::Seek(end.min((share * span as f64) as u64)));
        }
    };
    let value = |(_, value_in): &Series| {
        let value = samples.list.get(in_view).and_then(|sample| value_in(sample));
        value.map_or_else(|| t!("none"), number)
    };
    html! {
        <figure class="charts-plot">
            <figcaption>
                for each in series { <span>{ translate(each.0) }{ " " }<b>{ value(each) }</b></span> }
            </figcaption>
            <div class="charts-scale" role="img" aria-label={t!("0 to {top}")}>
                <span>{ number(top) }</span><span>{ 0 }</span>
            </div>
            <svg ref={picture} viewBox={format!("0 0 {} 100", samples.list.len().max(1))}
                preserveAspectRatio="none" aria-hidden="true" onclick={seek}>
                for (index, kind) in &samples.faults { <path data-kind={kind.name()} d={upright(*index)} /> }
                <g class="charts-curves">for curve in curves { <path d={curve} /> }</g>
                <path class="charts-now" d={upright(in_view)} />
            </svg>
            <div class="charts-axis">
                <span>{ clock_in_seconds(0) }</span>
                <span>{ clock_in_seconds(samples.span().saturating_sub(samples.spacing)) }</span>
            </div>
        </figure>
    }
}

fn highest(samples: &Samples, series: &[Series]) -> i64 {
    let values = |(_, value_in): &Series| samples.list.iter().filter_map(|it| value_in(it)).max();
    series.iter().filter_map(values).fold(1, i64::max)
}

/// A step for each run of equal values, and a gap where there is none.
fn curve(samples: &Samples, (_, value_in): &Series, top: i64) -> String {
    let (mut path, mut x, mut is_joined) = (String::new(), 0, false);
    for run in samples.list.chunk_by(|a, b| value_in(a) == value_in(b)) {
        let value = value_in(&run[0]);
        if let Some(value) = value {
            let (pen, y) = (if is_joined { 'L' } else { 'M' }, 100 - 100 * value / top);
            path += &format!("{pen}{x} {y}h{}", run.len());
        }
        (x, is_joined) = (x + run.len(), value.is_some());
    }
    path
}

/// A line through the middle of a sample.
fn upright(index: usize) -> String {
    format!("M{index}.5 0v100")
}
