//! Renders docs/ into the site, and makes its pictures.

use crate::dist::{self, Build, DIST, files_in};
use crate::{checks, tools};
use anyhow::Result;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

const PICTURES: &str = "docs/pictures";

/// Takes them from the site as it now is, and then puts them in it.
pub fn make_pictures(build: Build, playwright_args: &[OsString]) -> Result<()> {
    dist::build(build)?;
    tools::run(checks::playwright("tests/picture/playwright.config.js")?.args(playwright_args))?;
    render()
}

/// Each page of the manual becomes docs/NAME.html, with links between them kept.
pub fn render() -> Result<()> {
    fs::create_dir_all(Path::new(DIST).join(PICTURES))?;
    for file in [files_in("docs")?, files_in(PICTURES)?].concat() {
        let copy = Path::new(DIST).join(&file);
        if file.extension().is_some_and(|extension| extension == "md") {
            fs::write(copy.with_extension("html"), render_page(&fs::read_to_string(file)?))?;
        } else {
            fs::copy(file, copy)?;
        }
    }
    Ok(())
}

fn render_page(markdown: &str) -> String {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    let events = events.map(|(mut event, span)| {
        if let Event::Start(Tag::Heading { level, id, .. }) = &mut event
            && *level != HeadingLevel::H1
        {
            *id = Some(anchor(&markdown[span]).into());
        }
        if let Event::Start(Tag::Link { dest_url, .. }) = &mut event
            && !dest_url.contains(':')
        {
            *dest_url = dest_url.replace(".md", ".html").into();
        }
        event
    });
    let mut body = String::new();
    pulldown_cmark::html::push_html(&mut body, events);
    let title = body.strip_prefix("<h1>").and_then(|rest| rest.split_once("</h1>"));
    include_str!("doc.html")
        .replace("{title}", title.map_or("Manual", |(title, _)| title))
        .replace("{body}", &body)
}

/// As GitHub makes it from a heading's line, so that a link to a section works in both places.
fn anchor(heading: &str) -> String {
    let words = heading.trim_matches(['#', ' ', '\r', '\n']).to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_between_docs_point_at_their_rendered_pages() {
        let page = super::render_page("# Fidelity\n[a](script.md#facts) [b](https://a.test/b.md)");
        assert!(page.contains("<title>Fidelity · Highwater</title>"));
        assert!(page.contains(r#"href="script.html#facts""#));
        assert!(page.contains(r#"href="https://a.test/b.md""#));
    }

    #[test]
    fn a_section_can_be_linked_to() {
        let page = super::render_page("# Logs\n## On the stage, with `min.isr`\n");
        assert!(page.contains(r#"<h2 id="on-the-stage-with-minisr">"#), "{page}");
    }
}
