//! The inspector: what the selected thing is doing, what it holds, and what can be done to it.
//!
//! [`sheet`] says all that as data, without a browser. The components here only draw it.

mod cluster;
mod section;
mod settings;
mod sheet;

pub use cluster::ClusterActions;

use std::rc::Rc;

use highwater_analysis::view::Kind;
use yew::prelude::*;

use crate::glossary::Explained;
use crate::hooks::{use_focus_kept_within, use_options, use_selector, use_store};
use crate::store::{Action, Control, Selection};
use crate::widgets::{Button, Icon, Look};
use section::SectionView;
use sheet::Sheet;

#[derive(Properties, PartialEq)]
pub struct InspectorProps {
    pub selection: Selection,
}

#[component]
pub fn Inspector(InspectorProps { selection }: &InspectorProps) -> Html {
    let node = use_node_ref();
    let selected = selection.clone();
    let sheet = use_selector(move |store| Sheet::of(store, &selected).map(Rc::new));
    use_focus_kept_within(node.clone());
    // Each thing is read from its top, however far down the link to it was.
    use_effect_with((node.clone(), selection.clone()), |(node, _)| {
        if let Some(panel) = node.get().and_then(|node| node.parent_element()) {
            panel.set_scroll_top(0);
        }
    });
    html! {
        <div ref={node} class="inspector" tabindex="-1">
            if let Some(sheet) = sheet {
                // The key keeps one thing's refusals and open sections from passing to the next.
                <SheetView key={format!("{selection:?}")} {sheet} icon={icon(selection)} />
            } else {
                <p class="inspector-absent">{ t!("What you selected is not in the cluster at this moment.") }</p>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SheetViewProps {
    sheet: Rc<Sheet>,
    icon: Icon,
}

#[component]
fn SheetView(SheetViewProps { sheet, icon }: &SheetViewProps) -> Html {
    let (store, options) = (use_store(), use_options());
    let why = sheet.why.clone().filter(|_| options.has_control(Control::Why));
    html! {
        <>
            <h2 class="inspector-name">{ icon.draw() }{ &sheet.name }</h2>
            <div class="inspector-state" data-tone={sheet.tone.name()}>
                <p><Explained text={sheet.state.join(" · ")} /></p>
                if let Some(subject) = why {
                    <Button look={Look::Link} onclick={store.callback(Action::Ask(subject.into()))}>
                        { t!("Why?") }
                    </Button>
                }
            </div>
            for section in sheet.sections.iter().filter(|section| !section.is_empty()) {
                <SectionView key={section.title.clone()} section={section.clone()} />
            }
            <div class="inspector-pending" role="status">
                for pending in &sheet.pending { <p><Explained text={pending.clone()} /></p> }
            </div>
        </>
    }
}

fn icon(selection: &Selection) -> Icon {
    Icon(match selection {
        Selection::Process(Kind::Broker, _) => {
            "M2.5 2.5h11v4h-11zm0 7h11v4h-11zM11 4.5h.1M11 11.5h.1"
        }
        Selection::Process(Kind::Controller, _) | Selection::Quorum => {
            "m8 1.5 5.6 3.25v6.5L8 14.5l-5.6-3.25v-6.5z"
        }
        Selection::Process(..) => "M5 4.5h6a3.5 3.5 0 0 1 0 7H5a3.5 3.5 0 0 1 0-7z",
        Selection::Topic(_) => "M2 3.5h12M2 8h8M2 12.5h10",
        Selection::Partition(_) => "M1.5 5.5h13v5h-13zm4.3 0v5m4.4-5v5",
        Selection::Group(_) => {
            "M4 2h8a2 2 0 0 1 0 4H4a2 2 0 0 1 0-4zm0 8h8a2 2 0 0 1 0 4H4a2 2 0 0 1 0-4z"
        }
        Selection::Zone(_) => "M2 5V2h3m6 0h3v3m0 6v3h-3m-6 0H2v-3M6 6h4v4H6z",
        Selection::Link(..) => "M2 8h12M5 5 2 8l3 3m6-6 3 3-3 3",
    })
}
