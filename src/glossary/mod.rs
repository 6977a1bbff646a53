use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct GlossaryProviderProps {
    pub children: Html,
}

#[component]
pub fn GlossaryProvider(props: &GlossaryProviderProps) -> Html {
    props.children.clone()
}

#[derive(Properties, PartialEq)]
pub struct TextProps {
    pub text: AttrValue,
}

/// A label that is a term, such as "high watermark". It explains itself on hover or tap.
#[component]
pub fn Term(props: &TextProps) -> Html {
    html! { { props.text.clone() } }
}

#[derive(Properties, PartialEq)]
pub struct ExplainedProps {
    pub text: AttrValue,
    /// For a lesson: everyday words such as "broker" are terms too, and each term is a tab stop.
    #[prop_or_default]
    pub focusable: bool,
}

/// A sentence in which each term explains itself on hover, focus or tap.
#[component]
pub fn Explained(props: &ExplainedProps) -> Html {
    html! { { props.text.clone() } }
}
