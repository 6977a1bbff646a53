//! The value of a fact.

use std::fmt::{self, Display, Formatter};

use highwater_engine::ids::NodeId;
use highwater_wording::phrases::id_list;

/// Its `Display` is what `print` writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// There is no such thing just now, or the list of them is empty.
    None,
    Number(i64),
    Flag(bool),
    Nodes(Vec<NodeId>),
    Text(String),
}

impl Value {
    pub fn as_number(&self) -> Option<i64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    pub(super) fn number(number: Option<impl Into<i64>>) -> Self {
        number.map_or(Self::None, |number| Self::Number(number.into()))
    }

    pub(super) fn count(count: impl TryInto<i64>) -> Self {
        Self::Number(count.try_into().unwrap_or(i64::MAX))
    }

    pub(super) fn node_set(ids: impl IntoIterator<Item = NodeId>) -> Self {
        let mut ids = Vec::from_iter(ids);
        ids.sort();
        ids.dedup();
        if ids.is_empty() { Self::None } else { Self::Nodes(ids) }
    }

    pub(super) fn text(text: impl Into<String>) -> Self {
        Some(text.into()).filter(|text| !text.is_empty()).map_or(Self::None, Self::Text)
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::None => out.write_str("none"),
            Self::Number(number) => number.fmt(out),
            Self::Flag(flag) => flag.fmt(out),
            Self::Nodes(ids) => out.write_str(&id_list(ids)),
            Self::Text(text) => out.write_str(text),
        }
    }
}
