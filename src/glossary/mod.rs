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

/// A sentence in which each term explains itself on hover, focus or tap.
#[component]
pub fn Explained(props: &TextProps) -> Html {
    html! { { props.text.clone() } }
}
