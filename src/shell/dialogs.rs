//! The one dialog that is open.

use crate::course::Contents;
use crate::hooks::{use_options, use_selector, use_store};
use crate::panels::compare::{CompareDialog, PausesDialog};
use crate::panels::embed::EmbedDialog;
use crate::panels::film::FilmDialog;
use crate::panels::forms::FormDialog;
use crate::panels::import::{ExportDialog, ImportDialog, ImportDropTarget};
use crate::panels::report::ReportDialog;
use crate::panels::scenarios::Scenarios;
use crate::panels::share::ShareDialog;
use crate::panels::sweep::SweepDialog;
use crate::store::{Action, Dialog};
use crate::talk::TalkDialog;
use crate::views::Legend;
use crate::widgets::Modal;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    pub onclose: Callback<()>,
}

#[component]
pub fn Dialogs() -> Html {
    let (store, options) = (use_store(), use_options());
    let onclose = use_callback(store, |(), store| store.dispatch(Action::SetDialog(None)));
    let dialog = use_selector(|store| store.ui.dialog.clone()).map(|dialog| match dialog {
        Dialog::Scenarios => html! { <Scenarios {onclose} /> },
        Dialog::Course => html! { <Contents {onclose} /> },
        Dialog::Form(form) => html! { <FormDialog {form} {onclose} /> },
        Dialog::Import => html! { <ImportDialog {onclose} /> },
        Dialog::Report => html! { <ReportDialog {onclose} /> },
        Dialog::Export => html! { <ExportDialog {onclose} /> },
        Dialog::Share => html! { <ShareDialog {onclose} /> },
        Dialog::Embed => html! { <EmbedDialog {onclose} /> },
        Dialog::Film => html! { <FilmDialog {onclose} /> },
        Dialog::Talk => html! { <TalkDialog {onclose} /> },
        Dialog::Compare => html! { <CompareDialog {onclose} /> },
        Dialog::Sweep => html! { <SweepDialog {onclose} /> },
        Dialog::Pauses => html! { <PausesDialog {onclose} /> },
        Dialog::Legend => html! {
            // It may have no control, and the keyboard has to reach it to scroll it.
            <Modal title={t!("Legend")} {onclose}><div tabindex="0"><Legend /></div></Modal>
        },
    });
    html! {
        <>
            { dialog.unwrap_or_default() }
            if options.is_page() { <ImportDropTarget /> }
        </>
    }
}
