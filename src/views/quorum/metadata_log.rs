//! Each node's copy of the metadata log, with the line up to which it is committed.

use highwater_analysis::view::quorum::{Decision, Held, LogCopy, MetadataLog, Span};
use highwater_analysis::view::{Fate, Kind};
use yew::prelude::*;

use super::voter::HEXAGON;
use crate::format::{self, process_name};
use crate::hooks::{use_language, use_size, use_style};
use crate::store::Subject;
use crate::store::views::quorum::{Column, LogWindow, shortened};
use crate::views::parts::access::{Inspect, askable, inspect_label, selection_of};
use crate::views::parts::flag;

/// In em, until the table has been measured.
const USUAL_WIDTH: f64 = 40.0;
const EPOCH_HUES: i32 = 3;

#[derive(Properties, PartialEq)]
pub struct LogTableProps {
    pub log: MetadataLog,
    pub committed: i64,
    pub shows_epochs: bool,
}

#[component]
pub fn LogTable(LogTableProps { log, committed, shows_epochs }: &LogTableProps) -> Html {
    use_language();
    let room = use_node_ref();
    let size = use_size(room.clone());
    let width = if size.width > 0.0 { size.width / size.em } else { USUAL_WIDTH };
    let window = LogWindow::new(log, *committed, width);
    let tracks: Vec<_> =
        window.columns.iter().map(|it| format!("minmax(0, {}fr)", it.width(log))).collect();
    let table = use_style([
        ("--columns", format!("{}em {}", window.head, tracks.join(" "))),
        ("--committed", (window.committed + 2).to_string()),
    ]);
    let has_room_for_words = window.is_wide && window.committed > 1;
    let columns =
        || window.columns.iter().map(|&it| (it, it.span().map(|index| &log.spans[index])));
    html! {
        <div ref={room} class="quorum-log" data-partition="__cluster_metadata-0" data-wide={flag(window.is_wide)}>
            <div ref={table} class="quorum-log-grid">
                <div role="table" aria-label={t!("Metadata log")}>
                    <div role="row">
                        <b key="title" role="columnheader" class="quorum-log-title">{ t!("Metadata log") }</b>
                        for (column, span) in columns() { { heading(column, span) } }
                    </div>
                    for copy in &window.copies {
                        <div key={&*copy.process.name} role="row" data-still={flag(copy.process.life.is_still())}
                            data-observer={flag(!copy.is_voter)}
                            data-node={(copy.process.kind == Kind::Broker).then(|| copy.process.name.clone())}>
                            { holder(copy) }
                            { cells(copy, &window.columns, &log.spans, *shows_epochs) }
                        </div>
                    }
                </div>
                <p class="quorum-log-foot">
                    if window.left_out > 0 { <span>{ t!("{0} more", window.left_out) }</span> }
                    <b>{ if has_room_for_words { t!("committed: known to be on a majority") } else { t!("committed") } }</b>
                </p>
                <i class="quorum-log-line" />
            </div>
        </div>
    }
}

fn key(span: Option<&Span>) -> i64 {
    span.map_or(-1, |span| span.offsets.start)
}

fn heading(column: Column, span: Option<&Span>) -> Html {
    let words = match (column, span.and_then(|span| span.decision.as_ref())) {
        (_, Some(decision)) => named(decision),
        (Column::Counted(_), _) => html! { <span class="view-note">{ t!("no-ops") }</span> },
        (Column::Spare, _) => html! { <span class="unseen">{ t!("not committed") }</span> },
        _ => html! { <span class="unseen">{ t!("no-ops") }</span> },
    };
    html! {
        <div key={key(span)} role="columnheader" data-fate={span.map(|it| fate_name(it.fate))}
            title={span.map(in_full)}>
            { words }
        </div>
    }
}

fn named(decision: &Decision) -> Html {
    let words = html! {
        <span class="quorum-log-decision">
            <b>{ shortened(&decision.subject) }</b>{ " " }<span>{ shortened(&decision.change) }</span>
        </span>
    };
    match decision.cause {
        Some(note) => askable(Subject::Note(note), words),
        None => words,
    }
}

fn in_full(span: &Span) -> String {
    let record = span.decision.as_ref().map_or("NoOpRecord", |decision| &decision.record);
    t!("From offset {0}: {1}", span.offsets.start, record)
}

fn holder(copy: &LogCopy) -> Html {
    let process = &copy.process;
    let state = match copy.is_voter {
        _ if process.life.is_still() => format::life(process.life),
        _ if copy.is_cut_off => t!("cut off"),
        true => t!("voter"),
        false => t!("observer"),
    };
    html! {
        <div role="rowheader">
            <Inspect selection={selection_of(process)} title={process_name(process)}
                label={t!("{0}, log ends at offset {1}", inspect_label(process), copy.end)}>
                if process.kind == Kind::Controller {
                    <svg class="icon" viewBox="-50 -50 100 100" aria-hidden="true"><path d={HEXAGON} /></svg>
                    { process.id.unwrap_or_default() }
                } else {
                    { process_name(process) }
                }
            </Inspect>
            <span class="view-note" data-cut={flag(copy.is_cut_off && !process.life.is_still())}>{ state }</span>
        </div>
    }
}

/// An epoch is named only where it begins.
fn cells(copy: &LogCopy, columns: &[Column], spans: &[Span], shows_epochs: bool) -> Html {
    let held = |column: &Column| copy.held[column.span()?];
    let is_out_of_sight = columns.iter().all(|it| held(it).is_none());
    let mut named_epoch = None;
    let cell = |(index, column): (usize, &Column)| {
        let content = held(column).map(|held| {
            let begins_epoch = matches!(column, Column::Decision(_))
                && std::mem::replace(&mut named_epoch, held.epoch) != held.epoch;
            records(held, *column, shows_epochs && begins_epoch)
        });
        html! {
            <div key={key(column.span().map(|it| &spans[it]))} role="cell">
                { content.unwrap_or_default() }
                if is_out_of_sight && index == 0 {
                    <span class="quorum-log-behind">{ "‹ " }{ t!("ends at {0}", copy.end) }</span>
                }
            </div>
        }
    };
    columns.iter().enumerate().map(cell).collect()
}

fn records(Held { records, epoch, fate }: Held, column: Column, shows_epoch: bool) -> Html {
    let words = match column {
        Column::Decision(_) => epoch.filter(|_| shows_epoch).map(|it| t!("epoch {0}", it)),
        Column::Counted(_) => Some(format!("× {records}")),
        _ => None,
    };
    let state = match fate {
        Fate::Committed => t!("committed"),
        Fate::Uncommitted => t!("not committed"),
        Fate::Diverged | Fate::Lost => t!("not in the leader's log"),
    };
    html! {
        <span class="quorum-log-records" data-fate={fate_name(fate)}
            data-no-ops={flag(!matches!(column, Column::Decision(_)))}
            data-hue={epoch.map(|it| (it.0 % EPOCH_HUES).to_string())}>
            { words.unwrap_or_default() }
            <span class="unseen">{ " " }{ state }</span>
        </span>
    }
}

fn fate_name(fate: Fate) -> &'static str {
    match fate {
        Fate::Committed => "committed",
        Fate::Uncommitted => "uncommitted",
        Fate::Diverged | Fate::Lost => "diverged",
    }
}
