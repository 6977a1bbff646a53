//! The little that the delay line needs to know of IP, TCP and Kafka's requests.

use std::net::Ipv4Addr;

use super::Route;

const TCP: u8 = 6;

/// No request of Kafka's has reached this version.
const VERSIONS: i16 = 32;

/// One direction of a TCP connection.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Connection {
    pub route: Route,
    from_port: u16,
    to_port: u16,
}

pub struct Packet {
    pub connection: Connection,
    pub bytes: Vec<u8>,
    payload_start: usize,
}

impl Packet {
    /// None unless it is TCP over IPv4, which is all that the hosts say to each other.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let [version_and_length] = field(bytes, 0)?;
        if version_and_length >> 4 != 4 || field(bytes, 9)? != [TCP] {
            return None;
        }
        let tcp = 4 * usize::from(version_and_length & 0xf);
        let [tcp_length] = field(bytes, tcp + 12)?;
        let address = |at| field::<4>(bytes, at).map(Ipv4Addr::from);
        let port = |at| field(bytes, at).map(u16::from_be_bytes);
        let connection = Connection {
            route: (address(12)?, address(16)?),
            from_port: port(tcp)?,
            to_port: port(tcp + 2)?,
        };
        let payload_start = tcp + 4 * usize::from(tcp_length >> 4);
        Some(Self { connection, bytes: bytes.to_vec(), payload_start })
    }

    pub fn payload(&self) -> &[u8] {
        self.bytes.get(self.payload_start..).unwrap_or_default()
    }

    /// The API key of the request that begins here. Kafka writes each request by itself, so on a
    /// link with room it begins a packet, with its size, key and version.
    pub fn api_key(&self) -> Option<i16> {
        let size = i32::from_be_bytes(field(self.payload(), 0)?);
        let key = i16::from_be_bytes(field(self.payload(), 4)?);
        let version = i16::from_be_bytes(field(self.payload(), 6)?);
        let is_to_server = matches!(self.connection.to_port, 9092 | 9093);
        (is_to_server && size > 0 && (0..VERSIONS).contains(&version)).then_some(key)
    }
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}
