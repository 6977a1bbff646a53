//! How a real client reaches the cluster: through a host of its own, which relays its connections.

use super::World;
use crate::actions::ClientCommand;
use crate::ids::HostId;
use crate::kernel::Input;
use crate::sockets::{SocketAction, SocketEvent, SocketId};

impl World {
    /// Does what a real client has just done. Its host must run [`crate::specs::HostSpec::Outside`].
    pub fn act_on_socket(&mut self, client: HostId, socket: SocketId, action: SocketAction) {
        self.signal(client, Input::Command(ClientCommand::Socket(socket, action)));
    }

    /// What has reached real clients since this was last asked, in order.
    pub fn take_socket_events(&mut self) -> Vec<(SocketId, SocketEvent)> {
        std::mem::take(&mut self.kernel.socket_events)
    }
}
