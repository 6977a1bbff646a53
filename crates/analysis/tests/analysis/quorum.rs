//! What the Quorum view is given to draw, from elections that really run.

use highwater_analysis::view::quorum::{
    Answer, Call, Consensus, Outcome, Tally, Timeout, VoteRefusal, election_hop,
};
use highwater_analysis::view::{self, Fate, Focus, RaftRole};
use highwater_engine::ids::NodeId;
use highwater_session::Session;
use highwater_syntax::View;

/// A cluster that is watched in the Quorum view. In its lines, `L` is the controller that led at
/// the start, and `F` and `G` are two that followed.
struct Watch {
    session: Session,
    leader: NodeId,
    followers: Vec<NodeId>,
}

impl Watch {
    fn new(options: &str) -> Watch {
        let script = format!("cluster brokers=2 {options}\nview quorum\ntopic orders\nwait 2s");
        let mut session = Session::new(&script, None).unwrap();
        session.finish();
        let leader = session.active_controller().unwrap();
        let mut watch = Watch { session, leader, followers: Vec::new() };
        let voters = watch.now().voters.into_iter().map(|voter| voter.id);
        watch.followers = voters.filter(|id| *id != leader).collect();
        watch
    }

    fn act(&mut self, lines: &str) {
        for line in lines.split("; ") {
            let name = |word: &str| match word {
                "L" => format!("c{}", self.leader.0 - 100),
                "F" => format!("c{}", self.followers[0].0 - 100),
                "G" => format!("c{}", self.followers[1].0 - 100),
                _ => word.into(),
            };
            let line = Vec::from_iter(line.split(' ').map(name)).join(" ");
            assert!(self.session.act(&line).is_ok(), "{line}");
            self.session.finish();
        }
    }

    fn now(&self) -> Consensus {
        view::stage(&self.session, &Focus::default()).quorum.consensus.unwrap()
    }

    /// Looks at every millisecond, until `holds`.
    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Consensus) -> bool) -> Consensus {
        for _ in 0..20_000 {
            let now = self.now();
            if holds(&now) {
                return now;
            }
            self.session.advance(self.session.now() + 1, u32::MAX);
        }
        panic!("it never came to that: {:#?}", self.now().election);
    }

    /// The round in which `voter` gives this answer.
    #[track_caller]
    fn until_answer(&mut self, voter: NodeId, answer: Answer) -> Tally {
        let has_it = |tally: &Tally| tally.answers.contains(&(voter, answer));
        let now = self.until(|now| tallies(now).iter().any(has_it));
        tallies(&now).iter().find(|it| has_it(it)).unwrap().clone()
    }
}

fn tallies(now: &Consensus) -> &[Tally] {
    now.election.as_ref().map_or(&[], |election| &election.tallies)
}

fn is_elected(now: &Consensus) -> bool {
    tallies(now).iter().any(|it| !it.pre_vote && it.outcome == Outcome::Won)
}

fn named(now: &Consensus) -> Vec<String> {
    let decisions = now.log.spans.iter().filter_map(|span| span.decision.as_ref());
    decisions.map(|it| format!("{} {}", it.subject, it.change)).collect()
}

#[test]
fn at_rest_followers_fetch_from_the_leader_and_brokers_observe() {
    let it = Watch::new("");
    let now = it.now();
    assert_eq!((now.election, now.majority), (None, 2));
    assert_eq!((now.support.leader, now.support.present.len()), (Some(it.leader), 3));
    let calls = Vec::from_iter(now.exchanges.iter().map(|it| (it.asker, it.peer, it.call)));
    let fetch = |&id: &NodeId| (id, it.leader, Call::Fetch { is_answered: true });
    assert_eq!(calls, Vec::from_iter(it.followers.iter().map(fetch)));
    for voter in &now.voters {
        let timeout = if voter.id == it.leader { Timeout::CheckQuorum } else { Timeout::Fetch };
        assert_eq!(voter.timeout.as_ref().map(|(it, _)| *it), Some(timeout));
    }
    let votes = Vec::from_iter(now.log.copies.iter().map(|copy| copy.is_voter));
    assert_eq!(votes, [true, true, true, false, false]);
}

#[test]
fn voters_that_are_starting_count_as_running() {
    let session = Session::new("topic orders", None).unwrap();
    let focus = Focus { view: Some(View::Quorum), ..Focus::default() };
    let support = view::stage(&session, &focus).quorum.consensus.unwrap().support;
    assert_eq!((support.leader, support.present), (None, [101, 102, 103].map(NodeId).to_vec()));
}

#[test]
fn a_leader_is_cut_off_only_if_its_followers_cannot_reach_it() {
    for (cuts, expected) in [("cut L -> F; cut L -> G", false), ("cut F -> L; cut G -> L", true)] {
        let mut it = Watch::new("");
        it.act(cuts);
        let copies = it.now().log.copies;
        let leaders = copies.iter().find(|copy| copy.process.id == Some(it.leader)).unwrap();
        assert_eq!(leaders.is_cut_off, expected, "{cuts}");
    }
}

#[test]
fn a_pre_vote_leads_to_a_vote_and_both_stay_on_show() {
    let mut it = Watch::new("");
    let epoch = it.now().voters[0].epoch;
    it.act("kill L");
    assert_eq!(it.now().support.absent, [it.leader]);

    let asking = it.until(|now| now.election.is_some());
    assert!(tallies(&asking).iter().all(|it| it.pre_vote && it.epoch == epoch));
    assert!(asking.voters.iter().all(|voter| voter.epoch == epoch));

    it.until(is_elected);
    it.act("wait 5s");
    let later = it.now();
    let [pre_vote, vote] = tallies(&later) else { panic!("{:#?}", later.election) };
    assert_eq!((pre_vote.pre_vote, pre_vote.outcome), (true, Outcome::Won));
    assert_eq!((vote.epoch, vote.votes()), (pre_vote.epoch.next(), 2));
    assert_eq!(Some(vote.candidate), it.session.active_controller());
    assert_eq!(vote.answers[2], (it.leader, Answer::Silent));
    assert_eq!(named(&later).last(), Some(&format!("{} elected", vote.candidate)));

    it.act("wait 15s");
    assert_eq!(it.now().election, None);
}

#[test]
fn a_split_vote_has_a_tally_for_each_candidate_and_ends_in_a_later_epoch() {
    // Both followers time out together, and each stands before it hears of the other.
    let mut it = Watch::new("latency=100ms");
    it.act("kill L");
    let split = it.until(|now| now.election.as_ref().is_some_and(|it| it.is_split));
    let [first, second] = tallies(&split) else { panic!("{:#?}", split.election) };
    assert_eq!(first.epoch, second.epoch);
    for (tally, rival) in [(first, second.candidate), (second, first.candidate)] {
        assert_eq!((tally.pre_vote, tally.votes(), tally.outcome), (false, 1, Outcome::Open));
        assert!(
            tally.answers.contains(&(rival, Answer::Refused(VoteRefusal::AlreadyVoted(rival))))
        );
    }
    it.until(|now| tallies(now).iter().any(|it| it.outcome == Outcome::TimedOut));
    assert!(tallies(&it.until(is_elected)).iter().any(|it| it.epoch > first.epoch));
}

#[test]
fn among_five_a_voter_refuses_because_its_vote_went_to_a_rival() {
    let went_elsewhere = |&(voter, answer): &(NodeId, Answer)| matches!(answer, Answer::Refused(VoteRefusal::AlreadyVoted(rival)) if rival != voter);
    // The slow voter is asked before its own timer runs out, so it does not stand.
    let mut it = Watch::new("controllers=5 latency=100ms");
    it.act("slow L F 300ms; wait 3s; kill L");
    let now = it.until(|now| tallies(now).iter().any(|it| it.answers.iter().any(went_elsewhere)));
    assert!(tallies(&now).iter().all(|it| (it.majority, it.answers.len()) == (3, 5)));
    assert!(now.voters.iter().any(|voter| voter.voted_for.is_some()));
}

#[test]
fn a_follower_that_still_fetches_refuses_a_pre_vote_and_no_epoch_changes() {
    let mut it = Watch::new("");
    let epoch = it.now().voters[0].epoch;
    it.act("cut F L");
    let tally =
        it.until_answer(it.followers[1], Answer::Refused(VoteRefusal::HasLeader(it.leader)));
    assert!(tally.pre_vote && tally.answers.contains(&(it.leader, Answer::Silent)));
    it.act("wait 30s");
    assert!(it.now().voters.iter().all(|voter| voter.epoch == epoch));
}

#[test]
fn the_leader_refuses_a_voter_that_comes_back() {
    let mut it = Watch::new("");
    it.act("cut F -> L");
    it.until(|now| now.election.is_some());
    it.act("heal");
    assert!(it.until_answer(it.leader, Answer::Refused(VoteRefusal::IsLeader)).pre_vote);
}

#[test]
fn a_voter_refuses_a_candidate_whose_log_is_behind() {
    let mut it = Watch::new("");
    it.act("isolate F; wait 3s; kill L; wait 3s; heal; cut G -> F");
    let tally = it.until_answer(it.followers[1], Answer::Refused(VoteRefusal::LogBehind));
    assert_eq!(tally.candidate, it.followers[0]);
    let copies = it.now().log.copies;
    let end = |id| copies.iter().find(|copy| copy.process.id == Some(id)).unwrap().end;
    assert!(end(it.followers[0]) < end(it.followers[1]));
}

#[test]
fn a_voter_refuses_a_request_from_an_earlier_epoch() {
    let mut it = Watch::new("");
    it.act("isolate F; cut L G; wait 6s; heal L G; wait 12s");
    let epoch = it.now().voters.iter().map(|voter| voter.epoch).max().unwrap();
    it.act("heal F G; cut G -> F");
    let tally = it.until_answer(it.followers[1], Answer::Refused(VoteRefusal::StaleEpoch(epoch)));
    assert!(tally.epoch < epoch);
}

#[test]
fn a_voter_with_another_disk_or_cluster_id_refuses() {
    let cases = [
        ("quorum=dynamic", "wipe F", VoteRefusal::WrongDirectory),
        ("", "wipe F cluster-id=MkU3OEVBNTcwNTJENDM2Qk", VoteRefusal::WrongCluster),
    ];
    for (options, wipe, refusal) in cases {
        let mut it = Watch::new(options);
        it.act(&format!("kill F; {wipe}; start F; wait 4s; kill L"));
        it.until_answer(it.followers[0], Answer::Refused(refusal));
    }
}

#[test]
fn a_stale_leader_has_records_that_the_new_one_does_not() {
    let mut it = Watch::new("controller.quorum.fetch.timeout.ms=8000");
    let old = it.leader;
    it.act("isolate L");
    let is_stale = |now: &Consensus| now.voters.iter().any(|it| it.role == RaftRole::StaleLeader);
    let fates = |now: &Consensus| -> Vec<Fate> {
        let copy = now.log.copies.iter().find(|copy| copy.process.id == Some(old)).unwrap();
        copy.held.iter().flatten().map(|held| held.fate).collect()
    };
    it.until(|now| fates(now).last() == Some(&Fate::Uncommitted));
    assert_eq!(fates(&it.until(is_stale)).last(), Some(&Fate::Diverged));
    it.act("heal; wait 15s");
    assert!(!fates(&it.now()).contains(&Fate::Diverged));
}

#[test]
fn decisions_are_named_and_a_long_run_of_no_ops_is_one_span() {
    let mut it = Watch::new("");
    it.act("topic pay assignment=1:2; kill b1; wait 10m");
    let now = it.now();
    assert!(named(&now).ends_with(&[
        "pay created".into(),
        "2 partitions changed".into(),
        "broker 1 fenced".into()
    ]));
    assert!(now.log.spans.windows(2).all(|it| it[0].offsets.end == it[1].offsets.start));
    let idle = now.log.spans.iter().rfind(|span| span.fate == Fate::Committed).unwrap();
    assert!(idle.decision.is_none() && idle.offsets.clone().count() > 1000);
}

#[test]
fn a_change_of_leader_is_told_from_a_change_of_isr() {
    let mut it = Watch::new("");
    it.act("kafka-topics.sh --delete --topic orders; topic pay assignment=1:2");
    it.act("kill b1; wait 12s; start b1; wait 15s");
    let changes = Vec::from_iter(named(&it.now()).into_iter().filter(|it| it.starts_with("pay-0")));
    assert_eq!(changes, ["pay-0 leader 2", "pay-0 ISR [1,2]"]);
}

#[test]
fn a_lone_voter_has_no_timer_and_a_removed_one_observes() {
    let alone = Watch::new("controllers=1 combined").now();
    assert!(alone.majority == 1 && alone.voters[0].timeout.is_none() && alone.voters[0].is_broker);

    let mut it = Watch::new("quorum=dynamic");
    let removed = it.followers[0];
    it.act(&format!(
        "kafka-metadata-quorum.sh remove-controller --controller-id {removed}; wait 2s"
    ));
    let now = it.now();
    assert_eq!((now.voters.len(), now.observers[0].id), (2, Some(removed)));
    assert_eq!(named(&now).last().unwrap(), "voters now 2");
}

#[test]
fn a_quorum_that_is_lost_for_an_hour_keeps_few_rounds_and_slows_nothing() {
    let mut it = Watch::new("");
    it.act("kill L; kill F; wait 1h");
    assert!(it.session.world().auditor().elections().rounds().len() <= 6);
    for _ in 0..5_000 {
        assert_eq!(election_hop(it.session.world()), None);
        it.session.advance(it.session.now() + 1, u32::MAX);
    }
}
