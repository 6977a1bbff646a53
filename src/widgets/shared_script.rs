use crate::hooks::use_language;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct SharedScriptProps {
    pub title: AttrValue,
    pub script: AttrValue,
    /// Whether to say what is hidden, and what is not.
    #[prop_or(true)]
    pub is_explained: bool,
}

/// A script that is about to leave the page, in full, since no rule can tell a secret in a comment.
#[component]
pub fn SharedScript(SharedScriptProps { title, script, is_explained }: &SharedScriptProps) -> Html {
    use_language();
    html! {
        <section class="shared">
            <h3>{ title.clone() }</h3>
            <pre tabindex="0" role="group" translate="no" aria-label={title.clone()}>{ script.clone() }</pre>
            if *is_explained {
                <p class="note">
                    { t!("Passwords and the values of unknown configs are hidden. Comments, captions and records are shared as you see them, so read them first.") }
                </p>
            }
        </section>
    }
}
