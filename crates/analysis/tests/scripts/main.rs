//! One test for each script in the repository that says what it should give.

mod scenarios;
mod transcripts;
mod verdicts;

datatest_stable::harness! {
    { test = scenarios::passes_on_every_seed, root = "../../tests/scenarios", pattern = r"\.hw$" },
    { test = scenarios::passes_on_every_seed, root = "../../lessons", pattern = r"\.hw$" },
    { test = scenarios::passes_on_every_seed, root = "../../www/examples", pattern = r"\.hw$" },
    { test = transcripts::prints_as_recorded, root = "../../tests/transcripts", pattern = r"\.hw$" },
    { test = verdicts::has_its_verdict_on_every_seed, root = "../../tests/verdicts", pattern = r"\.hw$" },
}
