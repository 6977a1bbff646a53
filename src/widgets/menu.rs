use super::{Icon, Look};
use crate::hooks::focus;
use std::sync::atomic::{AtomicU32, Ordering};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

/// CSS pixels between a menu and its button.
const GAP: f64 = 6.0;

static MENUS_MADE: AtomicU32 = AtomicU32::new(0);

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub label: AttrValue,
    /// What the button shows in place of the label.
    #[prop_or_default]
    pub face: Option<Html>,
    #[prop_or_default]
    pub look: Look,
    #[prop_or_default]
    pub class: Classes,
    pub children: Html,
}

/// A button and the list that it opens. The browser's popover closes on Esc or a click outside.
#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let id = use_memo((), |()| format!("menu-{}", MENUS_MADE.fetch_add(1, Ordering::Relaxed)));
    let (opener, list) = (use_node_ref(), use_node_ref());
    let with_list = |handle: fn(&HtmlElement, &Element, &Event)| {
        let (opener, list) = (opener.clone(), list.clone());
        move |event: &Event| {
            if let (Some(list), Some(opener)) = (list.cast(), opener.cast()) {
                handle(&list, &opener, event);
            }
        }
    };
    let place = with_list(|list, opener, _| place_beside(list, opener));
    let close = with_list(close_after_choice);
    let walk = with_list(|list, _, event| walk_with_arrows(list, event.unchecked_ref()));
    let face = props.face.clone().unwrap_or(html! { <>{ &props.label }{ Icon::DOWN.draw() }</> });
    html! {
        <div class={classes!("menu", props.class.clone())} onkeydown={move |it: KeyboardEvent| walk(&it)}>
            <button ref={opener.clone()} type="button" class="button" data-look={props.look.name()}
                popovertarget={(*id).clone()} aria-label={props.face.is_some().then(|| props.label.clone())}
                onclick={move |it: MouseEvent| place(&it)}>
                { face }
            </button>
            <div ref={list.clone()} id={(*id).clone()} class="menu-list" popover="auto" role="group"
                aria-label={props.label.clone()} onclick={move |it: MouseEvent| close(&it)}>
                { props.children.clone() }
            </div>
        </div>
    }
}

/// The list opens away from the nearer edges of the window, so its own size need not be known.
fn place_beside(list: &HtmlElement, opener: &Element) {
    let (anchor, window) = (opener.get_bounding_client_rect(), gloo::utils::document_element());
    let (width, height) = (f64::from(window.client_width()), f64::from(window.client_height()));
    let (side, sideways) = match anchor.left() + anchor.right() < width {
        true => ("left", anchor.left()),
        false => ("right", width - anchor.right()),
    };
    let (edge, from_edge) = match anchor.top() + anchor.bottom() < height {
        true => ("top", anchor.bottom() + GAP),
        false => ("bottom", height - anchor.top() + GAP),
    };
    list.style().set_css_text(&format!(
        "--from-side: {sideways}px; --from-edge: {from_edge}px; \
         {side}: var(--inset-side); {edge}: var(--from-edge)"
    ));
}

fn close_after_choice(list: &HtmlElement, opener: &Element, event: &Event) {
    let target = event.target_dyn_into::<Element>();
    if target.is_some_and(|target| target.closest(".menu-item").is_ok_and(|it| it.is_some())) {
        _ = list.hide_popover();
        // A dialog that the item opens gives the focus back to here.
        focus(opener.unchecked_ref());
    }
}

fn walk_with_arrows(list: &HtmlElement, event: &KeyboardEvent) {
    let is_open = list.matches(":popover-open").unwrap_or(false);
    if is_open && event.key() == "Escape" {
        // It closes this menu, and no panel behind it.
        event.stop_propagation();
    }
    let is_down = event.key() == "ArrowDown";
    let Ok(items) = list.query_selector_all("button, a") else { return };
    if !is_open || !(is_down || event.key() == "ArrowUp") || items.length() == 0 {
        return;
    }
    event.prevent_default();
    let (count, focused) = (items.length(), event.target_dyn_into());
    let next = match (0..count).find(|index| items.item(*index) == focused) {
        Some(index) if is_down => (index + 1) % count,
        Some(index) => (index + count - 1) % count,
        None if is_down => 0,
        None => count - 1,
    };
    items.item(next).iter().for_each(|item| focus(item.unchecked_ref()));
}

#[derive(Properties, PartialEq)]
pub struct MenuItemProps {
    pub name: AttrValue,
    #[prop_or_default]
    pub detail: Option<AttrValue>,
    pub onclick: Callback<MouseEvent>,
    /// Set for an item that is on or off.
    #[prop_or_default]
    pub is_chosen: Option<bool>,
    #[prop_or_default]
    pub lang: Option<AttrValue>,
}

#[component]
pub fn MenuItem(props: &MenuItemProps) -> Html {
    let MenuItemProps { name, detail, onclick, is_chosen, lang } = props;
    html! {
        <button type="button" class="menu-item" aria-label={name} aria-description={detail} {lang} {onclick}
            aria-pressed={is_chosen.map(|it| it.to_string())}>
            <b>{ name }</b>
            if *is_chosen == Some(true) { { Icon::DONE.draw() } }
            if let Some(detail) = detail { <span>{ detail }</span> }
        </button>
    }
}
