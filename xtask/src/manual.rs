//! Renders docs/ into the site.

use crate::dist::{DIST, files_in};
use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::fs;
use std::path::Path;

/// Each page of the manual becomes docs/NAME.html, with links between them kept.
pub fn render() -> Result<()> {
    fs::create_dir_all("dist/docs")?;
    for file in files_in("docs")? {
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
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).map(|mut event| {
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

#[cfg(test)]
mod tests {
    #[test]
    fn links_between_docs_point_at_their_rendered_pages() {
        let page = super::render_page("# Fidelity\n[a](script.md#facts) [b](https://a.test/b.md)");
        assert!(page.contains("<title>Fidelity · Highwater</title>"));
        assert!(page.contains(r#"href="script.html#facts""#));
        assert!(page.contains(r#"href="https://a.test/b.md""#));
    }
}
