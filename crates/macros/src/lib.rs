//! [`t!`], which is `format!` in the reader's language.
//!
//! `format!` needs its template when the program is compiled, and a translation arrives while it runs.
//! So `t!` only checks that the template's places and the values agree, and leaves the filling to
//! `highwater_wording::language`. A crate that uses it must depend on that one too.
//!
//! ```
//! use highwater_macros::t;
//!
//! let (who, count) = ("Broker 2", 1);
//! assert_eq!(t!("{who} drops {count} {count|record|records}."), "Broker 2 drops 1 record.");
//! ```
//!
//! A value that has no place in the template does not compile:
//!
//! ```compile_fail
//! let _ = highwater_macros::t!("Nothing is lost.", count = 0);
//! ```

#![warn(unreachable_pub)]

use proc_macro::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};

/// `t!("{who} leads {partition}.", partition = name(it))`
///
/// A place is `{name}`, `{}` or `{0}`, and takes anything that is `Display`, with no format spec.
/// `{count|record is|records are}` is the first if `count` is 1, and otherwise the second.
#[proc_macro]
pub fn t(input: TokenStream) -> TokenStream {
    expand(input).unwrap_or_else(|mistake| code(&format!("compile_error!({mistake:?})")))
}

fn expand(input: TokenStream) -> Result<TokenStream, String> {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let mut arguments = tokens.split(|token| is(token, ',')).filter(|it| !it.is_empty());
    let Some([TokenTree::Literal(template)]) = arguments.next() else {
        return Err("the template must be a string literal".into());
    };
    let (mut values, mut named) = (Vec::new(), Vec::new());
    for argument in arguments {
        match argument {
            [TokenTree::Ident(name), equals, value @ ..] if is(equals, '=') => {
                named.push((name.to_string(), value.to_vec()));
            }
            value => values.push(value.to_vec()),
        }
    }
    let (positions, names) = places(&template.to_string())?;
    if positions != values.len() {
        return Err(format!("{positions} places have no name, but {} values", values.len()));
    }
    for name in names {
        values.push(match named.iter().position(|(given, _)| *given == name) {
            Some(index) => named.remove(index).1,
            None => vec![Ident::new(&name, template.span()).into()],
        });
    }
    if let Some((unused, _)) = named.first() {
        return Err(format!("the template has no place for `{unused}`"));
    }

    let mut list = TokenStream::new();
    for value in values {
        list.extend([punct('&'), group(Delimiter::Parenthesis, value), punct(',')]);
    }
    let inside = [template.clone().into(), punct(','), punct('&'), group(Delimiter::Bracket, list)];
    let mut call = code("::highwater_wording::language::format_translated");
    call.extend([group(Delimiter::Parenthesis, inside)]);
    Ok(call)
}

/// How many values the template takes by position, and the names in the order that they appear.
fn places(template: &str) -> Result<(usize, Vec<String>), String> {
    let (mut unnumbered, mut numbered, mut names) = (0, 0, Vec::new());
    for piece in template.replace("{{", "").replace("\\u{", "").split('{').skip(1) {
        let (name, _) = piece.split_once(['}', '|']).ok_or("a `{` is never closed")?;
        if name.is_empty() {
            unnumbered += 1;
        } else if let Ok(index) = name.parse::<usize>() {
            numbered = numbered.max(index + 1);
        } else if !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
            return Err(format!("`{name}` is not a plain name"));
        } else if !names.iter().any(|known| known == name) {
            names.push(name.to_string());
        }
    }
    Ok((numbered.max(unnumbered), names))
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

fn punct(mark: char) -> TokenTree {
    Punct::new(mark, Spacing::Alone).into()
}

fn group(delimiter: Delimiter, tokens: impl IntoIterator<Item = TokenTree>) -> TokenTree {
    let mut group = Group::new(delimiter, tokens.into_iter().collect());
    group.set_span(Span::mixed_site());
    group.into()
}

fn code(source: &str) -> TokenStream {
    source.parse().expect("the macro writes valid Rust")
}
