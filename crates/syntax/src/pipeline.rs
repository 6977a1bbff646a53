//! The part of a shell's language that docs put around Kafka's tools: assignments, `echo … |`,
//! here-documents and the files that they write. It leaves the tool's own words.

use super::error::{Cause, Expected};
use super::lines::Line;
use super::variables::{Expansion, Shell, UNKNOWN, assignment};
use super::words::{Reader, Word, is_space, straighten};
use super::wrappers::unwrap;
use super::{VERBS, limits, values};

/// These say where the cluster is and how to log in, so their values need not be known.
const CONNECTION_FLAGS: [&str; 6] = [
    "--bootstrap-server",
    "--bootstrap-controller",
    "--broker-list",
    "--command-config",
    "--consumer.config",
    "--producer.config",
];

/// `kafka-topics`, given that with any folder, and `.sh`, `.bat` or neither.
pub fn tool_name(word: &str) -> Option<String> {
    let word = word.to_ascii_lowercase();
    let name = match word.strip_suffix(".bat") {
        // A Windows path, whose backslashes have been read as escapes and dropped.
        Some(path) => &path[path.rfind("kafka-")?..],
        None => word.rsplit('/').next()?.trim_end_matches(".sh"),
    };
    name.starts_with("kafka-").then(|| name.into())
}

pub(super) struct Pipeline<'a, 'text> {
    shell: &'a mut Shell,
    line: &'a mut Line<'text>,
    /// The file that a `cat` shows, whose text is therefore the output below.
    pub shown_file: Option<String>,
    /// How many `sh -c` this is inside.
    depth: u64,
}

/// One command of a pipeline.
#[derive(Default)]
struct SimpleCommand {
    words: Vec<Word>,
    input: Option<String>,
    /// The file that takes its output, and whether that goes after what is there.
    target: Option<(String, bool)>,
}

impl<'a, 'text> Pipeline<'a, 'text> {
    pub(crate) fn new(shell: &'a mut Shell, line: &'a mut Line<'text>) -> Self {
        Self { shell, line, shown_file: None, depth: 0 }
    }

    /// `reader` stands at the end of the line, where a here-document would begin.
    pub(crate) fn read(&mut self, words: Vec<Word>, reader: &mut Reader) -> Result<(), Cause> {
        self.read_with(words, None, reader)
    }

    fn read_with(
        &mut self,
        words: Vec<Word>,
        input: Option<String>,
        reader: &mut Reader,
    ) -> Result<(), Cause> {
        let (mut words, mut command) =
            (words.into_iter(), SimpleCommand { input, ..SimpleCommand::default() });
        while let Some(word) = words.next() {
            if !word.is_operator {
                command.words.push(word);
                continue;
            }
            self.line.is_pasted = true;
            let operator = word.text.as_str();
            if matches!(operator, "|" | "||" | "&&" | ";") {
                let output = self.run(std::mem::take(&mut command))?;
                match operator {
                    "|" if output.is_none() => return Err(Cause::ShellSyntax(word.text)),
                    "|" => command.input = output,
                    // What follows is for when the tool fails, and the script goes on then anyway.
                    "||" => return Ok(()),
                    _ => {}
                }
                continue;
            }
            let operand = words.next().ok_or(Cause::Missing(Expected::Value))?;
            match operator {
                "<<<" => command.input = Some(known(operand)?),
                "<<" | "<<-" => command.input = Some(self.here_document(&operand, reader)?),
                "<" => command.input = Some(self.file(&operand.text)?),
                ">" | ">>" if operand.text != "/dev/null" => {
                    command.target = Some((operand.text, operator == ">>"))
                }
                _ => {}
            }
        }
        self.run(command).map(drop)
    }

    fn file(&mut self, path: &str) -> Result<String, Cause> {
        self.shell.read_file(path)?.ok_or_else(|| Cause::UnknownFile(path.into()))
    }

    fn here_document(&mut self, end: &Word, reader: &mut Reader) -> Result<String, Cause> {
        let mut lines = Vec::new();
        loop {
            reader.take().ok_or_else(|| Cause::UnclosedHereDocument(end.text.clone()))?;
            reader.skip_further_prompt();
            let (mut rest, mut line) = (reader.rest_of_line(), String::new());
            if rest.trim_start_matches(is_space) == end.text {
                return Ok(lines.join("\n"));
            }
            while let Some(c) = rest.chars().next() {
                match if end.is_quoted { None } else { self.shell.expand(rest)? } {
                    Some((Expansion::Value(value), after)) => {
                        line += &value;
                        rest = after;
                    }
                    _ => {
                        line.push(c);
                        rest = &rest[c.len_utf8()..];
                    }
                }
            }
            lines.push(line);
        }
    }

    /// Returns what the command prints, if that is known without a cluster.
    fn run(&mut self, command: SimpleCommand) -> Result<Option<String>, Cause> {
        let SimpleCommand { mut words, input, target } = command;
        let (written, exports) = (words.len(), words.first().is_some_and(|it| it.text == "export"));
        if exports || words.iter().all(|word| assignment(&word.text).is_some()) {
            for Word { text, unset, .. } in &words {
                let text = unset.as_ref().map_or(text.clone(), |it| text.replace(it, UNKNOWN));
                if let Some((name, value)) = assignment(&text) {
                    self.shell.set(name, value)?;
                }
            }
            self.line.is_pasted |= written > 0;
            return Ok(None);
        }
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let wrapping = written - unwrap(&texts).len();
        words.drain(..wrapping);
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let (program, args) = texts.split_first().unwrap_or((&":", &[]));
        let was_pasted = std::mem::replace(&mut self.line.is_pasted, true);
        let output = match (program.rsplit('/').next().unwrap_or(""), args) {
            (":" | "cd" | "exit" | "true" | "unset", _) | ("bash" | "sh", []) => None,
            ("for" | "while" | "until" | "if", _) => return Err(Cause::ShellLoop),
            ("set", [option, ..]) if option.starts_with(['-', '+']) => None,
            ("bash" | "sh", [flag, text, ..]) if flag.starts_with('-') && flag.ends_with('c') => {
                self.subshell(text, input)?
            }
            // ssh hands its one word to a shell.
            (_, []) if wrapping > 0 && program.contains(' ') => self.subshell(program, input)?,
            ("echo" | "printf", _) => Some(printed(program, args)),
            ("seq", [_] | [_, _]) => Some(self.sequence(args)?),
            ("cat", []) => input,
            ("cat", [path]) => {
                self.shown_file = Some((*path).into());
                self.shell.read_file(path)?
            }
            ("sleep", [time]) => {
                let unit = if time.ends_with(['s', 'm', 'h', 'd']) { "" } else { "s" };
                self.command(vec!["wait".into(), [time, unit].concat()], None)?
            }
            _ if target.is_some() => return Err(Cause::ShellSyntax(">".into())),
            _ => {
                self.line.is_pasted = was_pasted || wrapping > 0;
                let is_own = VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(program));
                let words = match tool_name(program).filter(|_| !is_own) {
                    Some(name) => self.tool_words(name, words)?,
                    None => words.into_iter().map(|word| word.text).collect(),
                };
                self.command(words, input)?
            }
        };
        if let Some(((path, appends), text)) = target.zip(output.as_ref()) {
            let earlier = self.shell.read_file(&path)?.filter(|_| appends);
            self.shell
                .write_file(&path, &(earlier.map_or_else(String::new, |it| it + "\n") + text))?;
        }
        Ok(output)
    }

    fn subshell(&mut self, text: &str, input: Option<String>) -> Result<Option<String>, Cause> {
        self.depth = limits::SHELLS.check(self.depth + 1)?;
        self.shell.count(text.len())?;
        let mut reader = Reader::new(text.trim());
        let sentence = reader.sentence(self.shell)?;
        self.read_with(sentence.words, input, &mut reader)?;
        if reader.rest.trim().is_empty() { Ok(None) } else { Err(Cause::SeveralCommands) }
    }

    fn command(
        &mut self,
        words: Vec<String>,
        input: Option<String>,
    ) -> Result<Option<String>, Cause> {
        if !self.line.words.is_empty() {
            return Err(Cause::SeveralCommands);
        }
        (self.line.words, self.line.input) = (words, input);
        Ok(None)
    }

    fn sequence(&mut self, bounds: &[&str]) -> Result<String, Cause> {
        let number = |word| values::count(word, limits::RECORDS_PER_SEND);
        let first = if bounds.len() > 1 { number(bounds[0])? } else { 1 };
        let numbers = (first..=number(bounds[bounds.len() - 1])?).map(|it| it.to_string());
        let text = numbers.collect::<Vec<_>>().join("\n");
        self.shell.count(text.len())?;
        Ok(text)
    }

    fn tool_words(&mut self, name: String, words: Vec<Word>) -> Result<Vec<String>, Cause> {
        let mut kept = vec![words[0].text.clone()];
        for mut word in words.into_iter().skip(1) {
            // A word processor makes a dash of two hyphens.
            let is_dash = |c| matches!(c, '\u{2010}'..='\u{2015}' | '−' | '－');
            if word.text.starts_with(is_dash) && !word.is_quoted {
                let name = word.text.trim_start_matches(|c| c == '-' || is_dash(c));
                word.text = ["--", name].concat();
            }
            let before = kept.last().map_or("", String::as_str);
            let (flag, value) = match word.text.split_once('=') {
                Some(attached) if word.text.starts_with("--") => attached,
                _ => (before, word.text.as_str()),
            };
            let own_flag = &word.text[..word.text.len() - value.len()];
            if word.unset.is_some() && CONNECTION_FLAGS.contains(&flag) {
                kept.truncate(kept.len() - usize::from(own_flag.is_empty()));
                self.line.is_pasted = true;
                continue;
            }
            if flag.starts_with("--")
                && flag.ends_with("-file")
                && let Some(text) = self.shell.read_file(value)?
            {
                word = Word { text: [own_flag, text.trim()].concat(), ..Word::default() };
                self.line.is_pasted = true;
            } else if flag == "--zookeeper" {
                word.unset = None;
            }
            let text = known(word)?;
            // Curly quotes are never what the writer of a JSON file meant.
            kept.push(if text.starts_with('{') {
                text.chars().map(straighten).collect()
            } else {
                text
            });
        }
        if self.line.is_pasted {
            kept[0] = name + ".sh";
        }
        Ok(kept)
    }
}

fn known(word: Word) -> Result<String, Cause> {
    word.unset.map_or(Ok(word.text), |written| Err(Cause::UnsetVariable(written)))
}

/// What `echo` or `printf` prints, without the last line break.
fn printed(program: &str, args: &[&str]) -> String {
    let flags = args.iter().take_while(|arg| matches!(**arg, "-e" | "-n" | "-ne" | "-en")).count();
    let (flags, args) = args.split_at(flags);
    let unescaped = |text: &str| text.replace("\\n", "\n").replace("\\t", "\t");
    let mut text = match args {
        [format, values @ ..] if program.ends_with("printf") => {
            let (format, mut values, mut text) = (unescaped(format), values.iter(), String::new());
            // The format is used again while values are left.
            loop {
                for (index, piece) in format.split("%s").enumerate() {
                    text.extend(values.by_ref().take(index.min(1)).copied());
                    text += piece;
                }
                let is_long = text.len() as u64 > limits::TEXT_BYTES.max;
                if values.len() == 0 || !format.contains("%s") || is_long {
                    break text;
                }
            }
        }
        _ if flags.iter().any(|flag| flag.contains('e')) => unescaped(&args.join(" ")),
        _ => args.join(" "),
    };
    text.truncate(text.trim_end_matches('\n').len());
    text
}
