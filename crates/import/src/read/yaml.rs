//! YAML as a tree that knows its lines, built from the parser's events so that limits apply
//! before anything is expanded.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Line;
use crate::inventory::Inventory;
use crate::limits;
use crate::report::{Place, Report, Stop};

/// What a value costs beside its text, so that a heap of empty ones meets the limit too.
const VALUE_BYTES: usize = 16;

pub(super) struct Yaml {
    pub at: Place,
    value: Value,
    expanded_bytes: usize,
    depth: usize,
}

enum Value {
    Null,
    Text(String),
    List(Vec<Rc<Yaml>>),
    Map(Vec<(Rc<Yaml>, Rc<Yaml>)>),
}

impl Yaml {
    pub(super) fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub(super) fn items(&self) -> &[Rc<Yaml>] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub(super) fn entries(&self) -> &[(Rc<Yaml>, Rc<Yaml>)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Yaml> {
        self.entries().iter().rfind(|entry| entry.0.text() == Some(key)).map(|entry| &*entry.1)
    }

    pub(super) fn path(&self, keys: &[&str]) -> Option<&Yaml> {
        keys.iter().try_fold(self, |yaml, key| yaml.get(key))
    }

    pub(super) fn text_at(&self, keys: &[&str]) -> Option<&str> {
        self.path(keys)?.text()
    }

    /// A list's texts, or the one text.
    pub(super) fn texts(&self) -> Vec<&str> {
        self.text().into_iter().chain(self.items().iter().filter_map(|item| item.text())).collect()
    }
}

fn indentation<'a>(line: &Line<'a>) -> &'a str {
    &line.text[..line.text.len() - line.text.trim_start().len()]
}

fn key(text: &str) -> Option<&str> {
    let (key, value) = text.trim_start().split_once(':')?;
    let is_key = !key.is_empty() && !key.contains([' ', '=', '@']) && key != "Topic";
    (is_key && (value.is_empty() || value.starts_with([' ', '\t'])))
        .then_some(key.trim_matches('"'))
}

/// How many of the lines could be YAML that starts at the first.
pub(super) fn extent(lines: &[Line]) -> Option<usize> {
    let (first, margin) = (lines[0].text.trim_start(), indentation(&lines[0]).len());
    if !first.starts_with('{') {
        // A title such as `Note: staging` is a key too, but is followed by none.
        key(first)?;
    }
    let belongs = |line: &&Line| {
        let text = line.text.trim_start();
        let is_syntax = key(text).is_some() || text.starts_with(['-', '}', ']']) || text == "...";
        let indent = indentation(line).len();
        let is_fence = text.starts_with("```") && indent <= margin;
        let is_described = text.starts_with("Topic:") && text.contains("Partition");
        (text.is_empty() || text.starts_with('#') || indent > margin || is_syntax)
            && !is_fence
            && !is_described
    };
    Some(1 + lines[1..].iter().take_while(belongs).count())
}

pub(super) fn is_wanted(lines: &[Line]) -> bool {
    let marks = |line: &Line| {
        matches!(key(line.text), Some("services" | "environment" | "image" | "kind"))
            || line.text.contains("\"kind\":")
    };
    lines.iter().any(marks)
}

/// YAML forbids tabs, but where they are all of the indentation, they can mean only one thing.
fn source(lines: &[Line]) -> String {
    let is_tabbed = lines.iter().all(|line| !indentation(line).contains(' '));
    let margin = indentation(&lines[0]);
    let mut text = String::new();
    for line in lines {
        let line = Line { text: line.text.strip_prefix(margin).unwrap_or(line.text), ..*line };
        let tabs = if is_tabbed { indentation(&line).len() } else { 0 };
        text.extend([&"  ".repeat(tabs), &line.text[tabs..].replace(":\t", ": "), "\n"]);
    }
    text
}

struct Open {
    at: Place,
    anchor: usize,
    children: Vec<Rc<Yaml>>,
}

/// The documents, up to any that is malformed.
pub(super) fn parse(
    lines: &[Line],
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<Vec<Rc<Yaml>>, Stop> {
    let line_at = |number: usize| &lines[number.clamp(1, lines.len()) - 1];
    let (mut documents, mut open, mut anchors) = (Vec::new(), Vec::<Open>::new(), HashMap::new());
    let mut aliases = 0;
    for event in Parser::new_from_str(&source(lines)) {
        let (event, at) = match event {
            Ok((event, span)) => (event, line_at(span.start.line()).at),
            Err(error) => {
                let marked = error.marker().line();
                // The parser marks the value before a line that starts with a tab.
                let mut later = lines
                    .iter()
                    .skip(marked.saturating_sub(1))
                    .filter(|_| error.info().contains(" tab"));
                let line =
                    later.find(|line| indentation(line).contains('\t')).unwrap_or(line_at(marked));
                if error.info().contains("recursion limit") {
                    return Err(limits::exceeded(limits::NESTING, Some(line.at)));
                }
                refuse(line, error.info(), report);
                break;
            }
        };
        let (yaml, anchor): (Rc<Yaml>, _) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { at, anchor, children: Vec::new() });
                limits::check(limits::NESTING, open.len(), Some(at))?;
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { at, anchor, children }) = open.pop() else { continue };
                let expanded_bytes =
                    children.iter().map(|it| it.expanded_bytes).sum::<usize>() + VALUE_BYTES;
                let depth = children.iter().map(|child| child.depth).max().unwrap_or(0) + 1;
                limits::check(limits::NESTING, depth, Some(at))?;
                let value = if event == Event::MappingEnd {
                    mapping(&children)
                } else {
                    Value::List(children)
                };
                (Yaml { at, value, expanded_bytes, depth }.into(), anchor)
            }
            Event::Scalar(text, style, anchor, _) => {
                let expanded_bytes = text.len() + VALUE_BYTES;
                inventory.expanded_bytes += expanded_bytes;
                let is_null = style == ScalarStyle::Plain && ["", "~", "null"].contains(&&*text);
                let value = if is_null { Value::Null } else { Value::Text(text.into_owned()) };
                (Yaml { at, value, expanded_bytes, depth: 0 }.into(), anchor)
            }
            Event::Alias(anchor) => {
                aliases += 1;
                limits::check(limits::ALIASES, aliases, Some(at))?;
                // An alias inside its own anchor would nest without end.
                let yaml: &Rc<Yaml> = anchors
                    .get(&anchor)
                    .ok_or_else(|| limits::exceeded(limits::NESTING, Some(at)))?;
                inventory.expanded_bytes += yaml.expanded_bytes;
                (yaml.clone(), 0)
            }
            _ => continue,
        };
        limits::check(limits::EXPANDED_BYTES, inventory.expanded_bytes, Some(at))?;
        if anchor > 0 {
            anchors.insert(anchor, yaml.clone());
        }
        open.last_mut().map_or(&mut documents, |parent| &mut parent.children).push(yaml);
    }
    Ok(documents)
}

/// With what `<<` merges in, which never overrides.
fn mapping(children: &[Rc<Yaml>]) -> Value {
    let pairs = children.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()));
    let (merges, mut entries): (Vec<_>, Vec<_>) =
        pairs.partition(|(key, _)| key.text() == Some("<<"));
    if !merges.is_empty() {
        let mut keys: HashSet<_> = children.iter().step_by(2).map(|key| key.text()).collect();
        for (_, merged) in &merges {
            let inherited = merged.items().iter().chain([merged]).flat_map(|map| map.entries());
            entries.extend(inherited.filter(|(key, _)| keys.insert(key.text())).cloned());
        }
    }
    Value::Map(entries)
}

fn refuse(line: &Line, cause: &str, report: &mut Report) {
    let fix = if indentation(line).contains('\t') {
        t!("Indent with spaces: YAML does not allow tabs there.")
    } else if line.text.contains("{{") {
        t!("Render the template first, as with helm template.")
    } else {
        t!("Check the indentation and quotes of this line and the one above.")
    };
    report.refused(line.at, "", t!("This is not valid YAML: {0}.", cause)).fix(fix);
}
