//! What a video or a GIF shows, frame by frame.

use highwater_syntax::View;
use highwater_web::store::talk::TalkAction;
use highwater_web::store::talk::film::{Film, Format, Plan, Stretch, Take};
use highwater_web::store::{Action, Playback, Store, Theme};

use crate::visitor::{Visitor, visit, visit_at_end_of};

const FAILOVER: &str = "\
topic orders assignment=1:2:3
producer shop topic=orders rate=2/s
wait 3s
kill b1
wait 15s
";
const TALK: &str = "\
topic orders assignment=1:2:3
say 'One'
say 'Two, which takes far longer to read than the others do'
kill b1
wait 12s
say 'Three' view=cluster
wait 1s
say 'Four'
";

fn gif(stretch: Stretch, speed: Option<u32>) -> Plan {
    Plan { format: Format::Gif, stretch, speed, theme: Theme::Light }
}

/// What `look` sees in each frame, or why there is no film.
fn frames<T>(store: &Store, plan: Plan, look: impl Fn(&Store) -> T) -> Result<Vec<T>, String> {
    let (mut film, mut seen) = (Film::new(store, plan).map_err(|it| it.message)?, Vec::new());
    loop {
        match film.advance().map_err(|it| it.message)? {
            Take::NotReady => {}
            Take::Moving | Take::Standing => seen.push(film.store.read(&look)),
            Take::Over => return Ok(seen),
        }
    }
}

#[test]
fn a_film_goes_from_one_moment_to_the_other_at_its_speed_and_rests_on_the_last() {
    let store = visit_at_end_of(FAILOVER);
    let from = store.timeline().start() + 1000;
    let to = from + 15_000;
    let plan = gif(Stretch::Moments { from, to }, Some(400));
    let seen = frames(&store, plan, |it| (it.timeline().now(), it.fact("leader orders-0")));
    let (mut moments, leaders): (Vec<_>, Vec<_>) = seen.unwrap().into_iter().unzip();
    assert_eq!((&*leaders[0], &*leaders[leaders.len() - 1]), ("1", "2"));
    assert!(moments.iter().filter(|&&it| it == to).count() >= 15);
    moments.dedup();
    assert_eq!(moments, (from..to).step_by(400).chain([to]).collect::<Vec<_>>());
}

#[test]
fn each_step_stands_for_as_long_as_its_caption_takes_to_read_in_its_own_view() {
    let store = visit_at_end_of(TALK);
    let plan = gif(Stretch::Steps { first: 2, last: 3 }, None);
    let look = |it: &Store| (it.narration().unwrap(), it.stage().view);
    let mut seen = frames(&store, plan, look).unwrap();
    seen.retain(|(narration, _)| !narration.is_moving);
    let frames_of = |step, view| seen.iter().filter(|it| it.0.step == step && it.1 == view).count();
    assert_eq!((frames_of(2, View::Logs), frames_of(3, View::Cluster)), (40, 18));
    assert_eq!(seen.len(), 40 + 18);
}

#[test]
fn a_view_that_the_user_chose_stays_through_the_captions() {
    let mut store = visit_at_end_of(TALK);
    store.apply(Action::SetView(View::Quorum)).unwrap();
    let plan = gif(Stretch::Steps { first: 1, last: 4 }, Some(1600));
    let mut views = frames(&store, plan, |it| it.stage().view).unwrap();
    views.dedup();
    assert_eq!(views, [View::Quorum]);
}

#[test]
fn the_steps_of_a_talk_are_filmed_without_the_what_if_that_is_on_the_stage() {
    let mut store = visit_at_end_of(TALK);
    store.apply(TalkAction::Adopt).unwrap();
    store.act("kill b2");
    let plan = gif(Stretch::Steps { first: 3, last: 3 }, None);
    assert_eq!(frames(&store, plan, |it| it.fact("isr orders-0")).unwrap()[0], "2,3");
}

#[test]
fn steps_cross_from_scene_to_scene_and_moments_stay_in_the_one_in_view() {
    let mut store = visit_at_end_of(
        "scene A\nsay One\nwait 1s\nscene B\nsay Two\nwait 1s\nscene C\nsay Three\n",
    );
    store.apply(Playback::OpenScene(1)).unwrap();
    let scenes = |stretch| {
        let mut seen = frames(&store, gif(stretch, None), |it| it.session().scene()).unwrap();
        seen.dedup();
        seen
    };
    assert_eq!(scenes(Stretch::Steps { first: 1, last: 3 }), [0, 1, 2]);
    let from = store.timeline().now();
    assert_eq!(scenes(Stretch::Moments { from, to: from + 5000 }), [1]);
}

#[test]
fn a_compared_run_keeps_level_in_every_frame() {
    let mut store = visit_at_end_of(FAILOVER);
    store.apply(Action::Compare("acks=1".into())).unwrap();
    let plan = gif(Stretch::Moments { from: 9000, to: 17_000 }, Some(1600));
    let gap = |it: &Store| it.timeline().now().abs_diff(it.timeline_of(true).now());
    let seen = frames(&store, plan, |it| (it.run.compared.is_some(), gap(it))).unwrap();
    assert!(seen.len() > 5 && seen.iter().all(|it| *it == (true, 0)), "{seen:?}");
}

#[test]
fn the_whole_run_starts_after_its_set_up_even_as_the_dialog_writes_it() {
    let store = visit();
    let [from, to] = store.whole_run().map(|moment| moment / 100 * 100);
    let plan = gif(Stretch::Moments { from, to }, Some(6400));
    let is_set = |it: &Store| it.timeline().now() >= store.run.set_at();
    assert!(frames(&store, plan, is_set).unwrap()[0]);
}

#[test]
fn what_cannot_be_filmed_is_refused_before_it_is_played() {
    let mut store = visit();
    store.apply(Playback::Pause).unwrap();
    let refusal = |stretch| Film::new(&store, gif(stretch, None)).err().unwrap().message;
    assert!(refusal(Stretch::Moments { from: 0, to: u64::MAX }).contains("more than 1 minute."));
    assert!(refusal(Stretch::Moments { from: 9, to: 9 }).contains("must come after"));
    assert!(refusal(Stretch::Steps { first: 1, last: 2 }).contains("must come after"));
    assert!(refusal(Stretch::Moments { from: 999_000, to: 999_500 }).contains("only got as far"));
}

#[test]
fn a_film_whose_pace_makes_it_too_long_is_refused_and_not_cut_short() {
    let store = visit_at_end_of("topic orders\nwait 90s\n");
    let plan = gif(Stretch::Moments { from: 0, to: 90_000 }, None);
    assert!(frames(&store, plan, |_| ()).unwrap_err().contains("more than 1 minute."));
}
