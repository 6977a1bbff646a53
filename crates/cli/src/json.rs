//! The result of a run as JSON. docs/script.md describes the fields.

use highwater_engine::types::Millis;
use highwater_script::session::{Output, OutputKind, Problem, Refusal, Session, Verdict};
use highwater_script::why::Explanation;
use highwater_script::wording::Sentence;
use serde_json::{Value, json};

use crate::run::violations;

pub fn report(
    session: &Result<Session, Refusal>,
    verdict: Verdict,
    events: &[(Millis, Sentence)],
    explanations: Option<&[Explanation]>,
) -> Value {
    let result = ["passed", "failed", "refused"][verdict as usize];
    let session = match session {
        Ok(session) => session,
        Err(Refusal { line, problem }) => {
            let kind = OutputKind::Refused(problem.clone());
            let output = Output { at: 0, line: *line, next_note: 0, kind };
            return json!({ "result": result, "output": [entry(&output)] });
        }
    };
    let event = |(at, sentence): &(Millis, Sentence)| json!({ "time_ms": at, "importance": sentence.importance.name(), "text": sentence.text });
    json!({
        "result": result,
        "seed": session.world().cluster().seed,
        "time_ms": session.now(),
        "memory_bytes": session.memory_bytes(),
        "trace_hash": format!("{:016x}", session.trace_hash()),
        "output": Value::from_iter(session.output().iter().map(entry)),
        "violations": Value::from_iter(violations(session).map(|(at, text)| json!({ "time_ms": at, "text": text }))),
        "events": Value::from_iter(events.iter().map(event)),
        "why": explanations.map(|all| Value::from_iter(all.iter().map(explanation))),
    })
}

fn explanation(Explanation { title, steps, waits }: &Explanation) -> Value {
    let steps = steps
        .iter()
        .map(|step| json!({ "time_ms": step.at, "text": step.text, "by_user": step.is_users }));
    json!({ "title": title, "steps": Value::from_iter(steps), "waits": Value::from_iter(waits.iter().map(|wait| wait.text.as_str())) })
}

fn entry(output: &Output) -> Value {
    let mut entry = match &output.kind {
        OutputKind::Caption { .. } | OutputKind::Tool(_) | OutputKind::Warning(_) => json!({}),
        OutputKind::Question(_) => json!({}),
        OutputKind::Answer { choice, .. } => json!({ "choice": choice }),
        OutputKind::Fact { query, value } => json!({ "fact": query, "value": value }),
        OutputKind::Held(check) | OutputKind::Failed(check) => json!({
            "fact": check.condition.query.to_string(),
            "expected": check.expected(),
            "actual": check.actual,
        }),
        OutputKind::Refused(problem) => refusal(problem),
    };
    entry["kind"] = output.kind.name().into();
    entry["line"] = output.line.into();
    entry["time_ms"] = output.at.into();
    entry["text"] = output.to_string().into();
    entry
}

fn refusal(problem: &Problem) -> Value {
    json!({ "cause": problem.to_string(), "suggestion": problem.suggestion() })
}
