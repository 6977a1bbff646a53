//! The configs that someone set, as text.

use std::rc::Rc;

use super::ConfigKind;
use super::catalogue::definition;
use crate::collections::SortedMap;

/// Config names with their values. It holds no defaults; [`Configs::effective`] looks those up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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
        match self.get(name) {
            Some(value) => value,
            None => definition(kind, name).map_or("", |definition| definition.default),
        }
    }

    /// The effective value of a whole-number config, or 0 where it is null.
    pub fn number(&self, kind: ConfigKind, name: &str) -> i64 {
        self.effective(kind, name).trim().parse().unwrap_or(0)
    }

    pub fn flag(&self, kind: ConfigKind, name: &str) -> bool {
        self.effective(kind, name).trim().eq_ignore_ascii_case("true")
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
