//! Java's regular expressions, for the names of topics and transactions.
//!
//! `fancy-regex` 0.22 would add 208 kB to the gzipped wasm, even without Unicode, where this adds 4 kB.
//! It also reads some patterns differently from Java, without a word: it rejects `[\w-.]`, and takes
//! `a{,2}` and `[[:alpha:]]` as other dialects do. This matcher refuses what it does not model, and
//! never backtracks, so no pattern can stall the page.

use highwater_syntax::limits;

use super::{EarlyReturn, Exception, Outcome};
use crate::RefusalReason;

const DEEPEST_GROUP: u32 = 5;

/// Alternatives, each a sequence.
pub(super) struct Pattern(Vec<Vec<Repeat>>);

struct Repeat {
    atom: Atom,
    least: u32,
    most: u32,
}

enum Atom {
    /// A bit for each ASCII character that it matches.
    Class(u128),
    Start,
    End,
    Group(Pattern),
    /// `(?=…)`, or `(?!…)` when false.
    Ahead(Pattern, bool),
}

enum Fault {
    Invalid,
    NotModelled,
}

struct Parser<'a> {
    rest: &'a [u8],
    ignores_case: bool,
    depth: u32,
}

impl Pattern {
    pub(super) fn parse(text: &str) -> Outcome<Self> {
        limits::PATTERN.check(text.len() as u64).map_err(RefusalReason::from)?;
        let rest = text.strip_prefix("(?i)").unwrap_or(text).as_bytes();
        let mut parser = Parser { rest, ignores_case: rest.len() < text.len(), depth: 0 };
        match parser.alternatives() {
            Ok(pattern) if parser.rest.is_empty() => Ok(pattern),
            Err(Fault::NotModelled) => Err(RefusalReason::PatternNotModelled(text.into()).into()),
            _ => {
                let message = format!("{text} is an invalid regex.");
                Err(EarlyReturn::Thrown(Exception::of("java.lang", "RuntimeException", message)))
            }
        }
    }

    /// As `--topic` reads it: a comma separates alternatives too.
    pub(super) fn of_topics(text: &str) -> Outcome<Self> {
        Self::parse(text.replace(',', "|").replace(' ', "").trim_matches(['"', '\'']))
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        self.advance(name.as_bytes(), &only(0, name.len()))[name.len()]
    }

    /// Where a match can end, given where it can begin. Tracking all at once needs no backtracking.
    fn advance(&self, name: &[u8], from: &[bool]) -> Vec<bool> {
        let mut ends = vec![false; from.len()];
        for sequence in &self.0 {
            let mut reached = from.to_vec();
            for repeat in sequence {
                if reached.contains(&true) {
                    reached = repeat.advance(name, reached);
                }
            }
            add(&mut ends, &reached);
        }
        ends
    }
}

fn only(position: usize, length: usize) -> Vec<bool> {
    (0..=length).map(|at| at == position).collect()
}

/// Returns whether any position was new.
fn add(positions: &mut [bool], more: &[bool]) -> bool {
    let is_new = positions.iter().zip(more).any(|(has, more)| *more && !has);
    positions.iter_mut().zip(more).for_each(|(has, more)| *has |= more);
    is_new
}

impl Repeat {
    fn advance(&self, name: &[u8], mut reached: Vec<bool>) -> Vec<bool> {
        for _ in 0..self.least {
            let next = self.atom.advance(name, &reached);
            if next == reached {
                break;
            }
            reached = next;
        }
        for _ in self.least..self.most {
            let next = self.atom.advance(name, &reached);
            if !add(&mut reached, &next) {
                break;
            }
        }
        reached
    }
}

impl Atom {
    fn advance(&self, name: &[u8], from: &[bool]) -> Vec<bool> {
        let reaches = |at: usize| match self {
            Self::Class(class) => at > 0 && from[at - 1] && class & bit(name[at - 1]) != 0,
            Self::Start => from[at] && at == 0,
            Self::Ahead(pattern, wanted) => {
                from[at] && pattern.advance(name, &only(at, name.len())).contains(&true) == *wanted
            }
            _ => from[at] && at == name.len(),
        };
        match self {
            Self::Group(pattern) => pattern.advance(name, from),
            _ => (0..from.len()).map(reaches).collect(),
        }
    }
}

fn bit(byte: u8) -> u128 {
    1u128.checked_shl(byte.into()).unwrap_or(0)
}

fn span(first: u8, last: u8) -> u128 {
    (first..=last).map(bit).sum()
}

impl Parser<'_> {
    fn skip(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self) -> Result<u8, Fault> {
        self.rest.split_off_first().copied().ok_or(Fault::Invalid)
    }

    fn alternatives(&mut self) -> Result<Pattern, Fault> {
        let mut alternatives = Vec::new();
        loop {
            let mut sequence = Vec::new();
            while !matches!(self.rest.first(), None | Some(b'|' | b')')) {
                sequence.push(self.repeat()?);
            }
            alternatives.push(sequence);
            if !self.skip("|") {
                return Ok(Pattern(alternatives));
            }
        }
    }

    fn repeat(&mut self) -> Result<Repeat, Fault> {
        let atom = self.atom()?;
        let (least, most) = match () {
            () if self.skip("*") => (0, u32::MAX),
            () if self.skip("+") => (1, u32::MAX),
            () if self.skip("?") => (0, 1),
            () if self.skip("{") => {
                let least = self.number().ok_or(Fault::Invalid)?;
                let most = if self.skip(",") { self.number().unwrap_or(u32::MAX) } else { least };
                (self.skip("}") && least <= most).then_some((least, most)).ok_or(Fault::Invalid)?
            }
            () => (1, 1),
        };
        // A lazy quantifier, as in `a*?`, matches the same whole names as a greedy one.
        self.skip("?");
        if self.skip("+") { Err(Fault::NotModelled) } else { Ok(Repeat { atom, least, most }) }
    }

    fn number(&mut self) -> Option<u32> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(self.rest.split_off(..length)?).ok()?.parse().ok()
    }

    fn atom(&mut self) -> Result<Atom, Fault> {
        Ok(match self.take()? {
            b'*' | b'+' | b'?' | b'{' => return Err(Fault::Invalid),
            b'^' => Atom::Start,
            b'$' => Atom::End,
            b'.' => Atom::Class(u128::MAX),
            b'(' => self.group()?,
            b'[' => Atom::Class(self.class()?),
            byte => Atom::Class(self.character(byte)?),
        })
    }

    fn group(&mut self) -> Result<Atom, Fault> {
        let ahead = self.skip("?=").then_some(true).or_else(|| self.skip("?!").then_some(false));
        // Looking ahead costs a pass for each position, so it does not nest.
        let weight = if ahead.is_some() { DEEPEST_GROUP / 2 + 1 } else { 1 };
        self.depth += weight;
        if !self.skip("?:") && self.skip("?") || self.depth > DEEPEST_GROUP {
            return Err(Fault::NotModelled);
        }
        let pattern = self.alternatives()?;
        self.take()?;
        self.depth -= weight;
        Ok(match ahead {
            Some(wanted) => Atom::Ahead(pattern, wanted),
            None => Atom::Group(pattern),
        })
    }

    fn class(&mut self) -> Result<u128, Fault> {
        let (is_negated, mut class) = (self.skip("^"), 0);
        loop {
            class |= match (self.take()?, self.rest) {
                (b']', _) if class != 0 => return Ok(if is_negated { !class } else { class }),
                (b'[' | b'&', _) => return Err(Fault::NotModelled),
                (first, &[b'-', last, ..]) if first != b'\\' && last != b']' => {
                    self.rest = &self.rest[2..];
                    (first <= last)
                        .then(|| self.in_any_case(span(first, last)))
                        .ok_or(Fault::Invalid)?
                }
                (byte, _) => self.character(byte)?,
            };
        }
    }

    fn character(&mut self, byte: u8) -> Result<u128, Fault> {
        if byte != b'\\' {
            return Ok(self.in_any_case(bit(byte)));
        }
        let escaped = self.take()?;
        let class = match escaped.to_ascii_lowercase() {
            b'd' => span(b'0', b'9'),
            b'w' => span(b'0', b'9') | span(b'a', b'z') | span(b'A', b'Z') | bit(b'_'),
            b's' => bit(b' '),
            other if other.is_ascii_alphanumeric() => return Err(Fault::NotModelled),
            other => bit(other),
        };
        Ok(if escaped.is_ascii_uppercase() { !class } else { class })
    }

    fn in_any_case(&self, class: u128) -> u128 {
        let others = (class & span(b'a', b'z')) >> 32 | (class & span(b'A', b'Z')) << 32;
        if self.ignores_case { class | others } else { class }
    }
}

#[cfg(test)]
mod tests {
    use super::{EarlyReturn, Pattern};

    #[test]
    fn a_pattern_must_match_the_whole_name() {
        for (pattern, fits, other) in [
            ("orders", "orders", "orders2"),
            ("ord.*", "orders", "word"),
            ("a,orders?", "order", "ab"),
            (r"a\.b", "a.b", "a_b"),
            ("a+b", "aab", "b"),
            (r"(eu|us)-[a-z_]+\.v\d{2}$", "us-pay_in.v12", "us-pay.v1"),
            ("^(?!__).*", "_a", "__consumer_offsets"),
            ("[^.-]*?", "ab", "a-b"),
            ("(?i)Orders", "oRDERS", "order"),
            ("((a*)*)*b", "aab", &"a".repeat(249)),
        ] {
            let Ok(parsed) = Pattern::of_topics(pattern) else { panic!("{pattern}") };
            assert!(parsed.matches(fits) && !parsed.matches(other), "{pattern}");
        }
    }

    #[test]
    fn what_java_refuses_is_told_from_what_is_not_modelled() {
        for pattern in ["*", "(a", "a)", "[a", "[z-a]", "a{1,2}", "a\\"] {
            assert!(
                matches!(Pattern::of_topics(pattern), Err(EarlyReturn::Thrown(_))),
                "{pattern}"
            );
        }
        for pattern in [r"(a)\1", "(?<!a)b", r"\p{Lower}", "a*+"] {
            assert!(
                matches!(Pattern::of_topics(pattern), Err(EarlyReturn::Refused(_))),
                "{pattern}"
            );
        }
    }
}
