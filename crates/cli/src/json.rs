//! The result of a run as JSON. docs/command-line.md describes the fields.

use highwater_analysis::why::Explanation;
use highwater_engine::time::Millis;
use highwater_session::drill::{DrillNews, Rehearsal};
use highwater_session::{Output, OutputKind, Refusal, RefusalReason, Session, Verdict};
use highwater_wording::Sentence;
use highwater_wording::log_lines::LogLine;
use serde_json::{Map, Value, json};

use crate::run::violations;

/// The lists run on from scene to scene. The single values are those of the last.
#[derive(Default)]
pub struct Report(Map<String, Value>);

impl Report {
    pub fn add(
        &mut self,
        session: &Session,
        events: &[(Millis, Sentence)],
        logs: &[LogLine],
        explanations: Option<&[Explanation]>,
    ) {
        let event = |(at, sentence): &(Millis, Sentence)| json!({ "time_ms": at, "importance": sentence.importance.name(), "text": sentence.text });
        let violation = |(at, text)| json!({ "time_ms": at, "text": text });
        self.put("seed", session.world().cluster().seed.into());
        self.put("time_ms", session.now().into());
        self.put("memory_bytes", session.memory_bytes().into());
        self.put("trace_hash", format!("{:016x}", session.trace_hash()).into());
        self.put("digest", format!("{:016x}", session.world().digest()).into());
        self.put("output", session.output().iter().map(entry).collect());
        self.put("violations", violations(session).map(violation).collect());
        self.put("events", events.iter().map(event).collect());
        self.put("logs", logs.iter().map(|line| log_line(session, line)).collect());
        self.put(
            "why",
            explanations.map_or(Value::Null, |all| all.iter().map(explanation).collect()),
        );
    }

    pub fn add_rehearsal(&mut self, rehearsal: &Rehearsal) {
        let repaired = rehearsal.repaired.as_ref().map(|outcome| match outcome {
            Ok(judgement) => judgement.grade.name(),
            Err(_) => "refused",
        });
        let (cause, is_sound) = (&rehearsal.left_alone.cause, rehearsal.is_sound());
        self.put("drills", json!([{ "cause": cause, "sound": is_sound, "repaired": repaired }]));
    }

    pub fn refuse(&mut self, Refusal { line, reason }: &Refusal) {
        let kind = OutputKind::Refused(reason.clone());
        self.put("output", json!([entry(&Output { at: 0, line: *line, next_note: 0, kind })]));
    }

    pub fn with_result(mut self, verdict: Verdict) -> Value {
        self.put("result", ["passed", "failed", "refused"][verdict as usize].into());
        self.0.into()
    }

    fn put(&mut self, name: &str, value: Value) {
        match (self.0.entry(name).or_insert(Value::Null), value) {
            (Value::Array(earlier), Value::Array(more)) => earlier.extend(more),
            (field, value) => *field = value,
        }
    }
}

fn log_line(session: &Session, line: &LogLine) -> Value {
    json!({
        "time_ms": line.at,
        "process": &*session.world().host(line.host).name,
        "kind": line.kind.name(),
        "level": line.level().name(),
        "logger": line.logger(),
        "message": line.message,
    })
}

fn explanation(Explanation { title, steps, waits, .. }: &Explanation) -> Value {
    let steps = steps
        .iter()
        .map(|step| json!({ "time_ms": step.at, "text": step.text, "by_user": step.is_users }));
    json!({ "title": title, "steps": Value::from_iter(steps), "waits": Value::from_iter(waits.iter().map(|wait| wait.text.as_str())) })
}

fn entry(output: &Output) -> Value {
    let mut entry = match &output.kind {
        OutputKind::Caption { .. } | OutputKind::Tool(_) | OutputKind::Warning(_) => json!({}),
        OutputKind::Scene(title) => json!({ "title": title }),
        OutputKind::Question(_) => json!({}),
        OutputKind::Drill(DrillNews::HandedOver { cause, .. }) => json!({ "cause": cause }),
        OutputKind::Drill(DrillNews::Judged(judgement)) => {
            let unmet = Vec::from_iter(judgement.unmet());
            json!({ "cause": judgement.cause, "grade": judgement.grade.name(), "unmet": unmet })
        }
        OutputKind::Answer { choice, .. } => json!({ "choice": choice }),
        OutputKind::Fact { query, value } => json!({ "fact": query, "value": value }),
        OutputKind::Held(check) | OutputKind::Failed(check) => json!({
            "fact": check.condition.query.to_string(),
            "expected": check.expected(),
            "actual": check.actual,
        }),
        OutputKind::Refused(reason) => refusal(reason),
    };
    entry["kind"] = output.kind.name().into();
    entry["line"] = output.line.into();
    entry["time_ms"] = output.at.into();
    entry["text"] = output.to_string().into();
    entry
}

fn refusal(reason: &RefusalReason) -> Value {
    json!({ "cause": reason.to_string(), "suggestion": reason.suggestion() })
}
