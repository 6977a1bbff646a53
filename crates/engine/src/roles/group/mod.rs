//! The group coordinator: who is in a group, which partitions each member has, and how far the
//! group has read.
//!
//! Consumers in a group divide a topic's partitions between them, and take over from one that dies.
//! They never talk to each other. Each heartbeats to the coordinator, which is the leader of the
//! group's partition of `__consumer_offsets`. The group's committed offsets are records in that
//! partition too, so a partition's next owner knows where to resume.
//!
//! # States
//!
//! **The classic protocol** stops at a barrier. When a member comes or goes, the others learn of it
//! from their next Heartbeat, and all send JoinGroup. The coordinator holds the answers until all
//! have joined or time is up, and then starts a new *generation*. One member, the leader, computes
//! the assignment and sends it in SyncGroup, and the others get their parts in answer to theirs.
//!
//! ```text
//! Empty --> PreparingRebalance --all joined--> CompletingRebalance --assigned--> Stable
//!                   ^---------------- a member joins, leaves or expires -----------'
//! ```
//!
//! **The consumer protocol** (KIP-848) has no barrier, and one request, ConsumerGroupHeartbeat. A
//! change raises the *group epoch*, and the coordinator itself computes a *target assignment* for
//! it. Each member then moves to its target at its own pace: it gives up what it loses, takes the
//! new epoch, and gets each new partition once the last owner has let go.
//!
//! ```text
//! Empty --> Assigning --target computed--> Reconciling --all at their targets--> Stable
//!               ^-------------------- the group epoch rises -----------------------'
//! ```
//!
//! **A share group** (KIP-932) also has epochs and a target, but several members may have one
//! partition. So nobody waits for anybody, and the group is only ever Empty or Stable. Its progress
//! is kept by `share`, and not as committed offsets.
//!
//! A member that stays silent for its session timeout is removed. Its commits name its id and its
//! generation or epoch, so they are refused from then on. A static member (KIP-345) that restarts
//! within its session takes its old place, normally without a rebalance.
//!
//! # In Kafka
//!
//! | File | Holds | Kafka's class |
//! |---|---|---|
//! | `coordinator.rs` | Loading shards, routing | `GroupCoordinatorService` |
//! | `shard.rs` | One partition's groups | `GroupCoordinatorShard` |
//! | `state.rs` | One group | `ClassicGroup`, `ConsumerGroup`, `ShareGroup` |
//! | `classic.rs` | JoinGroup, SyncGroup, Heartbeat | `GroupMetadataManager` |
//! | `reconciliation.rs` | Targets, and the steps to them | `CurrentAssignmentBuilder` |
//! | `sessions.rs` | Timeouts and departures | `GroupMetadataManager` |
//! | `migration.rs` | Changing protocol while live | `GroupMetadataManager` |
//! | `offsets.rs`, `pending_offsets.rs` | Commits and expiry | `OffsetMetadataManager` |
//! | `share_state.rs` | Initializing share state | `GroupMetadataManager` |
//!
//! # Where it departs
//!
//! - A group's whole metadata is one record, where Kafka's newer protocols write several.
//! - There are no regular-expression subscriptions, custom assignors or streams groups.
//! - A committed offset does not name its topic's id.
//! - Every heartbeat's response repeats the member's assignment. Kafka's leaves out one that has
//!   not changed, unless the request was a full one, as at a join or after an error.
//!
//! `docs/groups.md` lists the smaller differences.

mod classic;
mod coordinator;
mod migration;
mod offsets;
mod pending_offsets;
mod reconciliation;
mod sessions;
mod shard;
mod share_state;
mod state;

pub(crate) use coordinator::GroupCoordinator;
pub(crate) use pending_offsets::PendingOffsets;
pub use state::{ClassicPhase, Group, MemberSession};
