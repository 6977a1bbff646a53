//! The stand-alone page: one screen, with the stage in the middle.

use super::Toolbar;
use super::caption::CaptionBar;
use super::drawer::DrawerPanel;
use super::header::{AttachedHeader, Header};
use super::heading::Heading;
use super::side::SidePanel;
use super::story::Story;
use super::transport::Transport;
use crate::course::{CourseBar, CourseHeading};
use crate::drill::{Call, DrillPanel};
use crate::hooks::use_selector;
use crate::store::{Detour, Side, Store};
use crate::views::{Stage, ViewSwitch};
use yew::prelude::*;

#[component]
pub fn Page() -> Html {
    let is_in_course = use_selector(|store| store.detour() == Some(&Detour::Course));
    let tells_story = use_selector(|store| store.ui.side == Side::Story);
    let drawer = use_selector(|store| store.ui.drawer);
    let is_comparing = use_selector(|store| store.run.compared.is_some());
    let is_hidden = use_selector(Store::is_truth_hidden);
    let is_attached = use_selector(Store::is_attached);
    let is_drill = use_selector(|store| store.drill().is_some());
    html! {
        <div class="page" data-drawer={drawer.map(|_| "")} data-comparing={is_comparing.then_some("")}
            data-drill={is_drill.then_some(if is_hidden { "hidden" } else { "revealed" })}>
            if is_attached { <AttachedHeader /> } else { <Header /> }
            <div class="page-body">
                <div class="page-main">
                    <div class="page-top">
                        if is_in_course { <CourseHeading /> } else { <Heading /> }
                        if !is_hidden { <ViewSwitch /> }
                    </div>
                    if is_hidden { <Call /> } else { <Toolbar /> }
                    <div class="page-stage"><Stage /></div>
                    if is_in_course && !is_drill { <CourseBar /> } else if !is_hidden { <CaptionBar /> }
                </div>
                <div class="page-side">
                    // The story stays, so that the focus can return to its "Why?".
                    <div class="page-story" hidden={!tells_story}>
                        if is_drill { <DrillPanel /> } else { <Story /> }
                    </div>
                    if !tells_story { <SidePanel /> }
                </div>
            </div>
            <div class="page-foot">
                if let Some(tab) = drawer { <DrawerPanel {tab} /> }
                <Transport />
            </div>
        </div>
    }
}
