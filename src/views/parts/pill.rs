//! What every client is drawn as: a pill, with notes under it.

use highwater_analysis::view::Process;
use yew::prelude::*;

use super::access::{
    Inspect, PowerButton, inspect_label, selection_of, use_access, use_selectable,
};
use super::flag;
use super::tag::{troubles, unusual_life};
use crate::format::process_name;
use crate::store::views::Links;

#[derive(Properties, PartialEq)]
pub struct PillProps {
    pub process: Process,
    pub links: Links,
    pub title: AttrValue,
    /// The lines under the title.
    pub lines: Vec<String>,
    /// Notes that only this kind of client has.
    pub children: Html,
    /// It follows all the notes.
    #[prop_or_default]
    pub footer: Html,
}

#[component]
pub fn Pill(PillProps { process, links, title, lines, children, footer }: &PillProps) -> Html {
    let (access, pill) = (use_access(), use_selectable(Some(selection_of(process))));
    html! {
        <div class="pill" role="group" aria-label={process_name(process)}
            data-node={process.name.clone()}>
            <div class="pill-body" data-port={process.port()} data-outside={flag(process.is_outside)}
                data-still={flag(process.life.is_still())}
                data-selected={pill.selected} onmousedown={pill.onmousedown}>
                <Inspect selection={selection_of(process)} label={inspect_label(process)}
                    title={process_name(process)}>
                    { title }
                </Inspect>
                for line in lines { <span>{ line }</span> }
            </div>
            <div class="view-tags pill-notes">
                if process.is_outside { <span class="pill-outside">{ t!("real application") }</span> }
                if access.kills_in_place { <PowerButton process={process.clone()} /> }
                { unusual_life(process).unwrap_or_default() }
                { children.clone() }
                { troubles(process, links) }
                { footer.clone() }
            </div>
        </div>
    }
}
