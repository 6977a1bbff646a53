use super::Icon;
use yew::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Plain,
    /// The one thing to do next.
    Primary,
    /// It breaks something.
    Danger,
    /// No border until it is pointed at.
    Quiet,
    Link,
}

impl Look {
    /// The value of a button's `data-look`.
    pub fn name(self) -> &'static str {
        match self {
            Look::Plain => "plain",
            Look::Primary => "primary",
            Look::Danger => "danger",
            Look::Quiet => "quiet",
            Look::Link => "link",
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct ButtonProps {
    pub children: Html,
    /// Without one, the button submits its form.
    #[prop_or_default]
    pub onclick: Option<Callback<MouseEvent>>,
    #[prop_or_default]
    pub look: Look,
    /// Its name for a screen reader, where its text is not enough.
    #[prop_or_default]
    pub label: Option<AttrValue>,
    #[prop_or_default]
    pub title: Option<AttrValue>,
    /// It does nothing, but keeps the focus if it has it.
    #[prop_or_default]
    pub disabled: bool,
    /// Clicking twice quickly means twice. Otherwise a double-click counts once.
    #[prop_or_default]
    pub repeats: bool,
    #[prop_or_default]
    pub class: Classes,
    #[prop_or_default]
    pub node: NodeRef,
}

#[component]
pub fn Button(props: &ButtonProps) -> Html {
    let submits = props.onclick.is_none() && !props.disabled;
    html! {
        <button
            ref={props.node.clone()}
            type={if submits { "submit" } else { "button" }}
            class={classes!("button", props.class.clone())}
            data-look={props.look.name()}
            data-repeats={props.repeats.then_some("")}
            aria-label={props.label.clone()}
            aria-disabled={props.disabled.then_some("true")}
            title={props.title.clone()}
            onclick={props.onclick.clone().filter(|_| !props.disabled)}
        >
            { props.children.clone() }
        </button>
    }
}

#[derive(Properties, PartialEq)]
pub struct IconButtonProps {
    pub icon: Icon,
    pub label: AttrValue,
    pub onclick: Callback<MouseEvent>,
    #[prop_or_default]
    pub disabled: bool,
    #[prop_or_default]
    pub repeats: bool,
}

#[component]
pub fn IconButton(props: &IconButtonProps) -> Html {
    let IconButtonProps { icon, label, onclick, disabled, repeats } = props;
    html! {
        <Button class="button-icon" look={Look::Quiet} label={label.clone()} title={label.clone()}
            onclick={onclick.clone()} disabled={*disabled} repeats={*repeats}>
            { icon.draw() }
        </Button>
    }
}
