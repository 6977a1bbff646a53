//! Finds nodes, topics, clients and commands in text.

mod commands;
mod compose;
mod describe;
mod environment;
mod interpolation;
mod log_dump;
mod properties;
mod sections;
mod strimzi;
mod yaml;

use highwater_syntax::Shell;

use crate::inventory::Inventory;
use crate::report::{Place, Report, Stop};
use crate::{File, limits};
use sections::Kind;

#[derive(Clone, Copy)]
struct Line<'a> {
    at: Place,
    text: &'a str,
}

/// The file as plain text, with what word processors and web pages put in undone.
pub(crate) fn decode(file: usize, bytes: &[u8]) -> Result<String, Stop> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let plain = |c| match c {
        '\u{feff}' | '\u{200b}' => None,
        '“' | '”' | '„' => Some('"'),
        '‘' | '’' => Some('\''),
        '\r' | '\n' => Some('\n'),
        '\t' => Some('\t'),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    };
    let text: String = text.replace("\r\n", "\n").chars().filter_map(plain).collect();
    if text.contains('\0') {
        let message = t!("This file is not UTF-8 text. Save it as UTF-8, and import it again.");
        return Err(Stop::new(Some(Place { file, line: 1 }), message));
    }
    let past_limit = Place { file, line: limits::LINES.max as u32 + 1 };
    limits::check(limits::LINES, text.lines().count(), Some(past_limit))?;
    Ok(text)
}

pub(crate) fn files(
    files: &[File],
    texts: &[String],
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    let lines: Vec<Vec<Line>> = (texts.iter().enumerate())
        .map(|(file, text)| {
            let line = |(line, text)| Line { at: Place { file, line }, text };
            (1..).zip(text.lines().map(str::trim_end)).map(line).collect()
        })
        .collect();
    let sections: Vec<_> = lines.iter().flat_map(|lines| sections::split(lines)).collect();
    // A Compose file may come before its .env.
    for section in sections.iter().filter(|section| section.kind == Kind::Variables) {
        inventory
            .variables
            .extend(environment::assignments(&section.lines).map(|it| (it.name, it.value)));
    }
    let (mut shell, mut resources) = (Shell::default(), Vec::new());
    for section in &sections {
        let lines = &section.lines[..];
        let at = lines[0].at;
        match section.kind {
            Kind::Properties => {
                let title = section.title.unwrap_or(files[at.file].name);
                properties::read(lines, title, inventory, report)?;
            }
            Kind::LogDump => log_dump::read(lines, inventory, report)?,
            Kind::Describe => describe::read(lines, inventory, report)?,
            Kind::Variables => {
                if !environment::read_loose(lines, inventory, report)? {
                    commands::assign(lines, &mut shell, inventory, report)?;
                }
            }
            Kind::Container => drop(environment::read_loose(lines, inventory, report)?),
            Kind::Command => commands::read(at, &joined(lines), &mut shell, inventory, report)?,
            Kind::Yaml => {
                for document in yaml::parse(lines, inventory, report)? {
                    match document.get("kind") {
                        Some(_) => resources.push(document),
                        None => compose::read(&document, inventory, report)?,
                    }
                }
            }
            Kind::Other => {
                let message = match lines.len() {
                    1 => t!("This line is not a setting, a command or a topic's description."),
                    count => t!(
                        "These {0} lines are not settings, commands or a topic's description.",
                        count
                    ),
                };
                report.no_effect(at, "", message);
            }
        }
    }
    strimzi::read(&resources, inventory, report)
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n")
}
