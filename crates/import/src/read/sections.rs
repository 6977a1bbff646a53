//! Cuts a text into stretches of one kind each, since one paste may hold several files.

use super::{Line, commands, describe, environment, log_dump, properties, yaml};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Properties,
    LogDump,
    Describe,
    Yaml,
    /// `NAME=VALUE` in capitals: a `.env` file, a container's environment or a shell's.
    Variables,
    /// `docker run -e KAFKA_…`
    Container,
    Command,
    Other,
}

pub(super) struct Section<'a> {
    pub kind: Kind,
    /// The file name that stands above it.
    pub title: Option<&'a str>,
    /// Never empty.
    pub lines: Vec<Line<'a>>,
}

pub(super) fn split<'a>(lines: &[Line<'a>]) -> Vec<Section<'a>> {
    let mut sections: Vec<Section> = Vec::new();
    // Settings go on across comments and stray lines, until something else begins.
    let mut open: Option<usize> = None;
    let (mut next, mut title, mut no_yaml_before) = (0, None, 0);
    while let Some(line) = lines.get(next) {
        let (rest, text) = (&lines[next..], line.text.trim_start());
        let name = file_name(text);
        if name.is_some() || is_fence(text) || text.starts_with("---") {
            (open, title) = (None, name.or(title));
        }
        if name.is_some() || is_fence(text) || is_blank(text) {
            next += 1;
            continue;
        }
        let yaml = (next >= no_yaml_before).then(|| yaml::extent(rest)).flatten();
        no_yaml_before = no_yaml_before.max(next + yaml.unwrap_or(0));
        let (kind, length) = match yaml.filter(|&length| yaml::is_wanted(&rest[..length])) {
            Some(length) => (Kind::Yaml, length),
            None => classify(rest),
        };
        let lines = &rest[..length];
        next += length;
        let last = sections.len().checked_sub(1);
        let goes_on = if kind == Kind::Other { last } else { open };
        match goes_on.map(|index| &mut sections[index]).filter(|section| section.kind == kind) {
            Some(section) if kind != Kind::Other || is_next(section, line) => {
                section.lines.extend(lines)
            }
            _ => {
                if kind != Kind::Other {
                    open = matches!(kind, Kind::Properties | Kind::Variables)
                        .then_some(sections.len());
                }
                let title = if kind == Kind::Other { None } else { title.take() };
                sections.push(Section { kind, title, lines: lines.into() });
            }
        }
    }
    sections
}

fn is_next(section: &Section, line: &Line) -> bool {
    section.lines.last().is_some_and(|last| last.at.line + 1 == line.at.line)
}

fn classify(lines: &[Line]) -> (Kind, usize) {
    if let Some(length) = log_dump::extent(lines) {
        return (Kind::LogDump, length);
    }
    if let Some(length) = describe::extent(lines) {
        return (Kind::Describe, length);
    }
    let length = continued(lines);
    let mut words = lines[..length].iter().flat_map(|line| line.text.split_whitespace());
    if properties::is_setting(lines[0].text) {
        (Kind::Properties, length)
    } else if let Some(length) = commands::extent(lines, length) {
        (Kind::Command, length)
    } else if environment::assignment(lines[0].text).is_some() {
        (Kind::Variables, length)
    } else if words.any(|word| word == "run") && words.any(|word| word.contains("KAFKA_")) {
        (Kind::Container, length)
    } else {
        (Kind::Other, length)
    }
}

/// How many lines a trailing `\` joins to the first, that one included.
pub(super) fn continued(lines: &[Line]) -> usize {
    let goes_on =
        |line: &&Line| line.text.bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
    (lines.iter().take_while(goes_on).count() + 1).min(lines.len())
}

fn is_fence(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}

/// Comments and rules too.
fn is_blank(text: &str) -> bool {
    let is_root_prompt = text.strip_prefix("# ").is_some_and(|rest| rest.starts_with("bin/kafka-"));
    text.starts_with(['#', '!']) && !is_root_prompt
        || text.bytes().all(|byte| b"-=".contains(&byte))
}

/// The file that a line such as `# producer.properties`, `==> b1.properties <==` or
/// `$ cat server.properties` announces.
fn file_name(text: &str) -> Option<&str> {
    let bare = text.trim_matches(|c: char| "#=<>-*`: ".contains(c));
    let name =
        bare.rsplit_once("cat ").map_or(bare, |(_, path)| path.trim_start_matches(['>', ' ']));
    let name = name.split(" <<").next()?;
    let is_config = [".properties", ".yml", ".yaml", ".env"].iter().any(|it| name.ends_with(it));
    (is_config && !name.contains([' ', '='])).then_some(name)
}
