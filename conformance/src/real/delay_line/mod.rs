//! Holds packets back, for `latency`, `slow`, `limit` and `hold`. It works on kernels that have no
//! netem and no fair queue.
//!
//! A packet passes the holds, its sender's link, its receiver's link, and then the delay between
//! the two. Each link and each delay has a thread of its own.

mod holds;
mod pacer;
mod packet;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use holds::Holds;
use packet::Packet;

pub const DEVICE: &str = "delay0";

/// From one host to another.
pub type Route = (Ipv4Addr, Ipv4Addr);

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Replaces the delays and speeds.
    Shape(Shape),
    Hold {
        routes: Vec<Route>,
        api_key: i16,
    },
    Release(Vec<Route>),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub latency: Duration,
    pub slow: Vec<(Route, Duration)>,
    /// The bytes a second of each link that has a limit.
    pub speeds: HashMap<Ipv4Addr, u64>,
}

impl Shape {
    fn delay(&self, route: Route) -> Duration {
        let slow = self.slow.iter().find(|(slowed, _)| *slowed == route);
        self.latency + slow.map_or(Duration::ZERO, |&(_, delay)| delay)
    }
}

struct Line {
    device: tun::Device,
    shape: Mutex<Shape>,
    holds: Mutex<Holds>,
    uplinks: Mutex<HashMap<Ipv4Addr, Sender<Packet>>>,
    downlinks: Mutex<HashMap<Ipv4Addr, Sender<Packet>>>,
    delays: Mutex<HashMap<Route, Sender<(Instant, Packet)>>>,
}

/// Runs in the hub's namespace until its input closes. Each input line is an `Order`.
pub fn serve() -> Result<()> {
    let line = Arc::new(Line {
        device: tun::create(tun::Configuration::default().tun_name(DEVICE).up())?,
        shape: Mutex::default(),
        holds: Mutex::default(),
        uplinks: Mutex::default(),
        downlinks: Mutex::default(),
        delays: Mutex::default(),
    });
    thread::spawn({
        let line = line.clone();
        move || line.forward()
    });
    println!("ready");
    for order in std::io::stdin().lines() {
        match serde_json::from_str(&order?)? {
            Order::Shape(shape) => *lock(&line.shape) = shape,
            Order::Hold { routes, api_key } => lock(&line.holds).await_request(&routes, api_key),
            Order::Release(routes) => {
                // Locked throughout, so that no later packet overtakes these.
                let mut holds = lock(&line.holds);
                holds.release(&routes).into_iter().for_each(|packet| line.send_up(packet));
            }
        }
    }
    Ok(())
}

impl Line {
    fn forward(self: &Arc<Self>) {
        let mut buffer = [0; 65_536];
        while let Ok(length) = self.device.recv(&mut buffer) {
            let packet = Packet::parse(&buffer[..length]);
            if let Some(packet) = packet.and_then(|packet| lock(&self.holds).admit(packet)) {
                self.send_up(packet);
            }
        }
    }

    fn send_up(self: &Arc<Self>, packet: Packet) {
        let (host, _) = packet.connection.route;
        let new = || self.link(host, Self::send_down);
        _ = lock(&self.uplinks).entry(host).or_insert_with(new).send(packet);
    }

    fn send_down(self: &Arc<Self>, packet: Packet) {
        let (_, host) = packet.connection.route;
        let new = || self.link(host, Self::delay);
        _ = lock(&self.downlinks).entry(host).or_insert_with(new).send(packet);
    }

    /// One direction of a host's link.
    fn link(self: &Arc<Self>, host: Ipv4Addr, onward: fn(&Arc<Self>, Packet)) -> Sender<Packet> {
        let (line, (sender, packets)) = (self.clone(), mpsc::channel());
        thread::spawn(move || {
            let speed = || lock(&line.shape).speeds.get(&host).copied();
            pacer::pace(&packets, speed, |packet| onward(&line, packet));
        });
        sender
    }

    fn delay(self: &Arc<Self>, packet: Packet) {
        let route = packet.connection.route;
        let due = Instant::now() + lock(&self.shape).delay(route);
        let new = || self.deliver_in_order();
        _ = lock(&self.delays).entry(route).or_insert_with(new).send((due, packet));
    }

    fn deliver_in_order(self: &Arc<Self>) -> Sender<(Instant, Packet)> {
        let (line, (sender, packets)) = (self.clone(), mpsc::channel::<(Instant, Packet)>());
        thread::spawn(move || {
            for (due, packet) in packets {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                _ = line.device.send(&packet.bytes);
            }
        });
        sender
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}
