use highwater_analysis::why::Explanation;

/// The steps and then the waits must hold these phrases, in this order.
#[track_caller]
pub fn assert_tells(explanation: &Explanation, phrases: &[&str]) {
    let steps = explanation.steps.iter().map(|step| &step.text);
    let mut texts = steps.chain(explanation.waits.iter().map(|wait| &wait.text));
    for phrase in phrases {
        assert!(texts.any(|text| text.contains(phrase)), "{phrase} in {explanation:#?}");
    }
}
