//! The configs that someone set, as text.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::catalogue::definition;
use super::{ConfigKind, canonical_name};
use crate::collections::SortedMap;

/// Config names with their values. It holds no defaults; [`Configs::effective`] looks those up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Configs(SortedMap<Rc<str>, Rc<str>>);

impl Configs {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| &**value)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    pub fn remove(&mut self, name: &str) -> Option<Rc<str>> {
        self.0.remove(name)
    }

    /// The name and value that set this config, which for librdkafka may be an alias.
    pub fn entry(&self, kind: ConfigKind, name: &str) -> Option<(&str, &str)> {
        let name = canonical_name(kind, name);
        self.iter().find(|(given, _)| canonical_name(kind, given) == name)
    }

    /// Removes the config under whichever of its names it was set.
    pub fn unset(&mut self, kind: ConfigKind, name: &str) {
        let name = canonical_name(kind, name);
        self.0.retain(|given, _| canonical_name(kind, given) != name);
    }

    /// Sets the config, in place of any alias of it.
    pub fn replace(&mut self, kind: ConfigKind, name: &str, value: &str) {
        self.unset(kind, name);
        self.set(name, value);
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where both set a name, `overrides` wins.
    pub fn merge(&mut self, overrides: &Configs) {
        for (name, value) in overrides.0.iter() {
            self.0.insert(name.clone(), value.clone());
        }
    }

    /// The value set, else Kafka's default. Null and unknown names read as "".
    pub fn effective(&self, kind: ConfigKind, name: &str) -> &str {
        let by_alias = || Some(kind.is_librdkafka().then(|| self.entry(kind, name))??.1);
        match self.get(name).or_else(by_alias) {
            Some(value) => value,
            None => definition(kind, name).map_or("", |definition| definition.default),
        }
    }

    /// The effective value of a whole-number config, or 0 where it is null.
    pub fn number(&self, kind: ConfigKind, name: &str) -> i64 {
        self.effective(kind, name).trim().parse().unwrap_or(0)
    }

    pub fn flag(&self, kind: ConfigKind, name: &str) -> bool {
        let spellings: &[&str] = if kind.is_librdkafka() { &["true", "t", "1"] } else { &["true"] };
        let value = self.effective(kind, name).trim();
        spellings.iter().any(|spelling| value.eq_ignore_ascii_case(spelling))
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Configs {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Self {
        let mut configs = Self::new();
        for (name, value) in pairs {
            configs.set(name, value);
        }
        configs
    }
}
