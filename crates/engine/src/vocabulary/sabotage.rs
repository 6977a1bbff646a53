//! Rules that a test can break on purpose, to show that the auditor notices. Without the `sabotage`
//! feature none is ever broken.

/// A bug to switch on. Each is named for what then goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BrokenRule {
    HighWatermarkIgnoresFollowers,
    FollowerSkipsTruncation,
    ElectionIgnoresIsr,
    FencingKeepsIsr,
    ElrKeepsIsrMembers,
    LeaderForgetsProducers,
    CleanerKeepsFirstValue,
    RetentionIgnoresHighWatermark,
    VoterVotesTwice,
    VoterIgnoresLogLength,
    QuorumCommitsAlone,
    AssignsBeforeRevocation,
    CoordinatorTakesAnyCommit,
    CoordinatorAnswersUnreplicated,
    ConsumerReadsPastHighWatermark,
    ShareLeaderForgetsAcknowledgements,
    CoordinatorForgetsDecisions,
    LeaderSkipsAddPartitions,
    ConsumerReadsPastLastStable,
    ConsumerReadsAborted,
}
