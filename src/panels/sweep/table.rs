//! A sweep's results so far. Each cell opens the run that shows it most.

use highwater_analysis::sweep::{COLUMNS, Cell, LATENCY_NOTE, Row};
use highwater_wording::language::translate;
use yew::prelude::*;

use crate::format;
use crate::store::analysis::{AnalysisAction, SweepJob};

pub fn draw(job: &SweepJob, onaction: &Callback<AnalysisAction>) -> Html {
    let rows = job.sweep.rows().iter().enumerate().filter(|(_, row)| row.runs > 0);
    html! {
        <>
            <div class="sweep-results">
                <table>
                    <caption>{ t!("Your run up to {time}, and then until it settles", time = format::clock(job.until)) }</caption>
                    <thead>
                        <tr>
                            <th scope="col">{ t!("Settings") }</th>
                            for (name, _) in COLUMNS { <th scope="col">{ translate(name) }</th> }
                        </tr>
                    </thead>
                    <tbody>{ for rows.map(|(index, row)| draw_row(index, row, onaction)) }</tbody>
                </table>
            </div>
            <p class="note">
                { t!("Counts are totals over the seeds. A cell opens the run that shows it most. {latencyNote}", latencyNote = translate(LATENCY_NOTE)) }
            </p>
        </>
    }
}

fn draw_row(index: usize, row: &Row, onaction: &Callback<AnalysisAction>) -> Html {
    let warning = row.warning();
    html! {
        <tr key={index}>
            <th scope="row">
                if row.label.is_empty() { { t!("as it is") } } else { <code>{ &row.label }</code> }
                if !warning.is_empty() { <p class="refusal">{ warning }</p> }
            </th>
            for (_, measure) in COLUMNS { { draw_cell(index, row.cell(measure), onaction) } }
        </tr>
    }
}

fn draw_cell(row: usize, cell: Cell, onaction: &Callback<AnalysisAction>) -> Html {
    let Cell { value, detail, seed, is_harm } = cell;
    html! {
        <td>
            <button type="button" class="sweep-cell" title={t!("Open the run with seed {seed}")}
                data-harm={is_harm.then_some("")} data-zero={(value == "0").then_some("")}
                onclick={onaction.reform(move |_| AnalysisAction::OpenSweepRun { row, seed })}>
                <b>{ &value }</b>
                if !detail.is_empty() { <small>{ detail }</small> }
            </button>
        </td>
    }
}
