//! The one thread that runs a node's Raft client (`KafkaRaftClientDriver`).
//!
//! While it waits for a slow disk it answers no vote and no fetch. A broker's heartbeats have a
//! thread of their own, so they go on, and only its metadata falls behind.

use std::collections::VecDeque;

use crate::channels::Lane;
use crate::kernel::{Context, Input};
use crate::protocol::{QuorumAnswer, QuorumRequest, QuorumResponse, Request, Response};
use crate::roles::raft::RaftClient;
use crate::timers::{RaftTimer, Timer};

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct RaftThread {
    /// The first waits for its write, and the others for the first.
    waiting: VecDeque<Input>,
}

impl RaftThread {
    pub(super) fn takes(input: &Input) -> bool {
        match input {
            Input::Response(channel, _)
            | Input::Connected(channel)
            | Input::Disconnected { channel, .. } => channel.lane == Lane::Raft,
            Input::Request(_, request) => matches!(request, Request::Quorum { .. }),
            Input::Timer(timer) => matches!(timer, Timer::Raft(_) | Timer::MetadataWrite),
            _ => false,
        }
    }

    pub(super) fn handle(&mut self, ctx: &mut Context, raft: &mut RaftClient, input: Input) {
        match (input, ctx.timer(Timer::MetadataWrite)) {
            (Input::Timer(Timer::MetadataWrite), _) => {
                let mut waiting = std::mem::take(&mut self.waiting);
                waiting.pop_front().into_iter().for_each(|written| dispatch(ctx, raft, written));
                waiting.into_iter().for_each(|input| self.handle(ctx, raft, input));
            }
            // A timer is put off and not queued, since what comes before it may yet cancel it.
            (Input::Timer(timer), Some(write)) => {
                ctx.set_timer(timer, write.until.saturating_sub(ctx.now()) + 1)
            }
            (input, Some(_)) => self.waiting.push_back(input),
            (input, None) => match ctx.disk.drive.write_time * writes_for(ctx, raft, &input) {
                0 => dispatch(ctx, raft, input),
                time => {
                    ctx.set_timer(Timer::MetadataWrite, time);
                    self.waiting.push_back(input);
                }
            },
        }
    }
}

/// How many writes and flushes come before the Raft client can act on the input.
fn writes_for(ctx: &Context, raft: &RaftClient, input: &Input) -> u64 {
    match input {
        Input::Timer(Timer::Raft(RaftTimer::AppendLinger)) => {
            2 * u64::from(raft.next_offset(ctx) > ctx.disk.raft.log.end_offset())
        }
        Input::Response(_, Response::Quorum(QuorumResponse { answer, .. })) => match answer {
            Ok(QuorumAnswer::Records { entries, .. }) if !entries.is_empty() => {
                1 + u64::from(raft.always_flushes())
            }
            _ => 0,
        },
        Input::Request(
            _,
            Request::Quorum { request: QuorumRequest::Vote { pre_vote, .. }, .. },
        ) => u64::from(!pre_vote),
        _ => 0,
    }
}

fn dispatch(ctx: &mut Context, raft: &mut RaftClient, input: Input) {
    match input {
        Input::Request(from, Request::Quorum { cluster_id, request }) => {
            raft.on_request(ctx, from, cluster_id, request)
        }
        Input::Response(channel, response) => raft.on_response(ctx, channel.node, response),
        Input::Connected(_) => raft.on_connected(ctx),
        Input::Disconnected { channel, .. } => raft.on_disconnected(ctx, channel.node),
        Input::Timer(Timer::Raft(timer)) => raft.on_timer(ctx, timer),
        _ => {}
    }
}
