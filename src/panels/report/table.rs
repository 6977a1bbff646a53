//! The failure report's cases, a row each.

use highwater_analysis::check::{Cell, Check, Grade};
use yew::prelude::*;

use crate::hooks::{use_language, use_store};
use crate::store::Store;
use crate::store::report::{FailureReport, ReportAction};
use crate::widgets::{Button, Icon, Look};

const CLOCK: Icon = Icon("M8 4.5V8l2.5 1.5M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0");

pub fn grade_icon(grade: Grade) -> Html {
    match grade {
        Grade::Fine => Icon::DONE.draw(),
        Grade::Interrupted => CLOCK.draw(),
        Grade::Broken => Icon::CROSS.draw(),
        Grade::Alerted => Icon::BELL.draw(),
    }
}

pub fn grade_name(grade: Grade) -> &'static str {
    match grade {
        Grade::Fine => "fine",
        Grade::Interrupted => "interrupted",
        Grade::Broken => "broken",
        Grade::Alerted => "alerted",
    }
}

#[derive(Properties, PartialEq)]
pub struct TableProps {
    /// How many cases are done.
    pub rows: usize,
}

#[component]
pub fn Table(&TableProps { rows }: &TableProps) -> Html {
    use_language();
    let columns = use_store().read(|store| {
        store.report.failures.as_ref().and_then(FailureReport::check).map(Check::columns)
    });
    html! {
        <table class="report-table">
            <thead>
                <tr>
                    <th scope="col">{ t!("Lose") }</th>
                    <th scope="col">{ t!("By") }</th>
                    for column in columns.unwrap_or_default() { <th scope="col">{ column }</th> }
                </tr>
            </thead>
            <tbody>for row in 0..rows { <Row key={row} {row} /> }</tbody>
        </table>
    }
}

#[derive(Properties, PartialEq)]
struct RowProps {
    row: usize,
}

/// A finding never changes, so its row is drawn once.
#[component]
fn Row(&RowProps { row }: &RowProps) -> Html {
    let store = use_store();
    let words = |store: &Store| {
        let check = store.report.failures.as_ref()?.check()?;
        let (case, finding) = check.row(row)?;
        Some((check.label(case), check.columns(), check.cells(finding)))
    };
    let Some(([what, how], columns, cells)) = store.read(words) else { return Html::default() };
    let label = t!("Open the run: {what} {how}").trim().to_string();
    let cells = columns.into_iter().zip(cells).map(|(column, cell)| draw_cell(column, cell));
    html! {
        <tr>
            <th scope="row">
                <Button look={Look::Link} {label} onclick={store.callback(ReportAction::OpenCase(row))}>
                    { what }
                </Button>
            </th>
            <td>{ how }</td>
            { for cells }
        </tr>
    }
}

/// A narrow screen has no room for the columns, and shows `data-title` in each cell.
fn draw_cell(column: &'static str, Cell { grade, value, detail, reason }: Cell) -> Html {
    html! {
        <td data-grade={grade_name(grade)} data-title={column}>
            <span>{ grade_icon(grade) }{ value }</span>
            if !detail.is_empty() { <small>{ detail }</small> }
            if let Some(reason) = reason { <small>{ reason }</small> }
        </td>
    }
}
