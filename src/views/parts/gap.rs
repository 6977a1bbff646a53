//! An offset whose record has been removed.

use yew::prelude::*;

#[derive(Clone, Copy)]
pub enum Gap {
    Deleted,
    Compacted,
}

impl Gap {
    /// A legend's sample has no offset.
    pub fn draw(self, offset: Option<i64>) -> Html {
        let kind = match self {
            Gap::Deleted => "deleted",
            Gap::Compacted => "compacted",
        };
        html! { <span class="view-gap" data-gap={kind} data-offset={offset.map(|it| it.to_string())} /> }
    }

    pub fn description(self, offset: i64) -> String {
        match self {
            Gap::Deleted => t!("Offset {offset}: deleted"),
            Gap::Compacted => t!("Offset {offset}: removed by compaction"),
        }
    }
}
