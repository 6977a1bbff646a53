//! Writes a script line from a form's answers. Each is quoted, so none can add a word or a line.

use highwater_syntax::quote;

use super::spec::{Answers, Field, Outcome};
use crate::store::Action;

pub struct Line<'a> {
    pub text: String,
    answers: &'a Answers,
}

impl<'a> Line<'a> {
    /// `start` is script text, and so must not come from the user.
    pub fn new(start: &str, answers: &'a Answers) -> Self {
        Line { text: start.into(), answers }
    }

    pub fn word(mut self, word: &str) -> Self {
        self.text = format!("{} {}", self.text, quote(word));
        self
    }

    /// A field's answer, as one word.
    pub fn answer(self, field: &str) -> Self {
        let answers = self.answers;
        self.word(answers.get(field).trim())
    }

    /// `field=answer` for each field. A blank one is left out, and so takes its default.
    pub fn options(self, fields: &[&str]) -> Self {
        let answers = self.answers;
        fields.iter().fold(self, |line, field| match answers.get(field).trim() {
            "" => line,
            answer => line.option(field, answer),
        })
    }

    pub fn word_if_on(self, switch: &str, word: &str) -> Self {
        if self.answers.get(switch) == Answers::ON { self.word(word) } else { self }
    }

    /// Each `name=value` in the Configs field.
    pub fn configs(self) -> Result<Self, String> {
        let words = split_outside_quotes(self.answers.get(Field::CONFIGS))?;
        words.iter().try_fold(self, |line, word| match word.split_once('=') {
            Some((name, value)) if !name.is_empty() => Ok(line.option(name, value)),
            _ => Err(t!(
                "“{word}” is not a config. Write each as name=value, with spaces between them."
            )),
        })
    }

    /// A click sends whatever takes time to the background.
    pub fn act(self) -> Outcome {
        Ok(vec![Action::Act(self.text)])
    }

    fn option(mut self, name: &str, value: &str) -> Self {
        self.text = format!("{} {}={}", self.text, quote(name), quote(value));
        self
    }
}

fn split_outside_quotes(text: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut open_quote) = (Vec::new(), String::new(), None);
    for letter in text.chars() {
        match (open_quote, letter) {
            (None, '"' | '\'') => open_quote = Some(letter),
            (None, '“') => open_quote = Some('”'),
            (Some(closing), _) if letter == closing => open_quote = None,
            (None, _) if letter.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(letter),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    if open_quote.is_some() {
        Err(t!("A quote in the configs is never closed."))
    } else {
        Ok(words)
    }
}
