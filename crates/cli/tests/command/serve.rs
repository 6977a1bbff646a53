//! `highwater serve`, as a shell and a bare socket see it. Kafka's protocol is tested in
//! `crates/serve`, and real clients by `cargo xtask clients`.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{fs, thread};

use highwater_serve::limits;

const ORDERS: &str = "topic orders assignment=1:2:3";
/// ApiVersions in version 0, from the client `shop`.
const API_VERSIONS: &[u8] = b"\0\0\0\x0e\0\x12\0\0\0\0\0\x07\0\x04shop";

struct Server {
    process: Child,
    stdout: BufReader<ChildStdout>,
}

impl Server {
    fn start(script: &str, flags: &[&str]) -> Self {
        let name = format!("{}.hw", thread::current().name().unwrap().replace(':', "-"));
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::write(&file, script).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_highwater"));
        command.arg("serve").arg(file).args(flags);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self { stdout: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// With the brokers' addresses.
    fn ready(script: &str, flags: &[&str]) -> (Self, Vec<String>) {
        let mut server = Self::start(script, &[&["--port", "0"], flags].concat());
        let line = server.read_line();
        (
            server,
            line.strip_prefix("bootstrap.servers=").unwrap().split(',').map(String::from).collect(),
        )
    }

    fn read_line(&mut self) -> String {
        (&mut self.stdout).lines().next().unwrap().unwrap()
    }

    /// Types lines of which the last prints something, and returns that.
    fn ask(&mut self, lines: &str) -> String {
        writeln!(self.process.stdin.as_ref().unwrap(), "{lines}").unwrap();
        self.read_line()
    }

    fn stop(self, signal: &str) -> (i32, String, String) {
        assert!(
            Command::new("kill")
                .args([signal, &self.process.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        self.ending()
    }

    /// The exit code, the rest of standard output, and standard error.
    fn ending(mut self) -> (i32, String, String) {
        let stdout = std::io::read_to_string(&mut self.stdout).unwrap();
        let stderr = std::io::read_to_string(self.process.stderr.take().unwrap()).unwrap();
        (self.process.wait().unwrap().code().unwrap(), stdout, stderr)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
    }
}

/// Sends these bytes, and returns whether a whole frame comes back before the connection ends.
fn is_answered(mut stream: &TcpStream, bytes: &[u8]) -> bool {
    let mut length = [0; 4];
    stream.write_all(bytes).and_then(|()| stream.read_exact(&mut length)).is_ok()
        && stream.read_exact(&mut vec![0; u32::from_be_bytes(length) as usize]).is_ok()
}

fn connect(address: &str) -> TcpStream {
    TcpStream::connect(address).unwrap()
}

#[test]
fn a_killed_broker_drops_and_refuses_connections_until_it_is_back() {
    let (mut server, brokers) = Server::ready(
        &format!(
            "cluster broker.session.timeout.ms=1000 broker.heartbeat.interval.ms=200\n{ORDERS}"
        ),
        &[],
    );
    let open = connect(&brokers[0]);
    assert!(is_answered(&open, API_VERSIONS));
    assert_eq!(
        server.ask("kill b1\nwait until leader orders-0 == 2\nprint leader orders-0"),
        "leader orders-0 = 2"
    );
    assert!(!is_answered(&open, API_VERSIONS));
    assert_eq!(TcpStream::connect(&brokers[0]).unwrap_err().kind(), ErrorKind::ConnectionRefused);
    assert_eq!(
        server.ask("start b1\nwait until isr-size orders-0 == 3\nwait 1s\nprint acked shop"),
        "acked shop = 0"
    );
    assert!(is_answered(&connect(&brokers[0]), API_VERSIONS));
}

#[test]
fn the_script_goes_on_by_the_wall_clock_and_only_a_signal_ends_the_server() {
    let (mut server, brokers) = Server::ready(&format!("{ORDERS}\nwait 300ms\nsay Later"), &[]);
    drop(server.process.stdin.take());
    assert_eq!(server.read_line(), "Later");
    assert!(is_answered(&connect(&brokers[2]), API_VERSIONS));
    let (code, report, stderr) = server.stop("-INT");
    assert_eq!(
        (code, &*report),
        (0, "Audit: 0 acknowledged, 0 lost, 0 duplicated, 0 reordered.\n")
    );
    assert!(stderr.contains("keeps nothing on disk, and is no production broker"), "{stderr}");
}

#[test]
fn a_loss_is_the_exit_code_only_when_asked_for() {
    let script = format!(
        "{ORDERS}\nproducer till topic=orders acks=1\ncut b1 b2,b3\nsend till 2\nwait until acked till == 2\nkill b1\nwait 15s\nstart-here"
    );
    for (flags, wanted) in
        [(&[][..], 0), (&["--fail-on", "duplicated"], 0), (&["--fail-on", "duplicated,lost"], 1)]
    {
        let (code, report, _) = Server::ready(&script, flags).0.stop("-TERM");
        assert_eq!(code, wanted, "{flags:?}");
        assert!(report.contains("lost: orders-0 offsets 0 to 1, sent by till"), "{report}");
    }
}

#[test]
fn a_bad_line_is_named_and_the_next_one_runs() {
    for (flags, wanted) in [(&[][..], 0), (&["--fail-on", "lost"], 2)] {
        let (mut server, _) = Server::ready(ORDERS, flags);
        assert_eq!(
            server.ask("\u{feff}# a comment\r\n\r\nkil b1\r\nPRINT \\\n\tisr orders-0\r"),
            "isr orders-0 = 1,2,3"
        );
        let (code, _, stderr) = server.stop("-TERM");
        assert!(stderr.contains("standard input, line 3: unknown command `kil`"), "{stderr}");
        assert_eq!(code, wanted);
    }
    let (mut server, _) = Server::ready(ORDERS, &[]);
    server.ask("expect leader orders-0 == 3\nprint brokers cluster");
    let (code, _, stderr) = server.stop("-TERM");
    assert!(code == 1 && stderr.contains("leader orders-0: expected 3, actual 1"), "{stderr}");
}

#[test]
fn a_test_whose_fault_never_came_fails() {
    let script = format!("{ORDERS}\nwait until acked shop == 5\nkill b1");
    for (flags, wanted) in [(&[][..], 0), (&["--fail-on", "lost"], 1)] {
        let (code, _, stderr) = Server::ready(&script, flags).0.stop("-TERM");
        assert!(
            stderr.contains("stopped before `wait until acked shop == 5` was done"),
            "{stderr}"
        );
        assert_eq!(code, wanted);
    }
}

#[test]
fn a_wait_for_a_client_that_never_comes_fails() {
    let (mut server, _) = Server::ready(ORDERS, &[]);
    server.ask("wait until acked nobody == 1 within 10ms\nprint brokers cluster");
    assert_eq!(server.stop("-TERM").0, 1);
}

#[test]
fn output_that_nobody_reads_does_not_stop_the_brokers() {
    let (server, brokers) =
        Server::ready(&format!("{ORDERS}\nsay {}", "long".repeat(100_000)), &[]);
    assert!(is_answered(&connect(&brokers[0]), API_VERSIONS));
    let (code, stdout, _) = server.stop("-TERM");
    assert!(code == 0 && stdout.starts_with("longlong") && stdout.contains("Audit: "));
}

#[test]
fn a_pasted_command_may_use_a_variable_of_an_earlier_line() {
    let (mut server, _) = Server::ready(ORDERS, &[]);
    assert_eq!(server.ask("T=orders\nwait 1ms\n$ bin/kafka-topics.sh --list --topic $T"), "orders");
}

#[test]
fn a_port_in_use_and_a_refused_script_are_clear_errors() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let (code, stdout, stderr) = Server::start(ORDERS, &["--port", &port]).ending();
    assert_eq!((code, &*stdout), (2, ""));
    assert!(
        stderr.contains(&format!("broker 1 cannot listen on port {port}: it is in use")),
        "{stderr}"
    );
    let (code, _, stderr) = Server::start("\ntopic orders replicas=4", &["--port", "0"]).ending();
    assert!(code == 2 && stderr.contains("line 2"), "{stderr}");
}

#[test]
fn a_bad_frame_or_one_connection_too_many_closes_nothing_else() {
    let (_server, brokers) = Server::ready(ORDERS, &[]);
    let bystander = connect(&brokers[0]);
    for frame in [
        &b"GET / HTTP/1.1\r\n\r\n"[..],
        b"\xff\xff\xff\xff",
        b"\0\0\0\0",
        b"\0\0\0\x05\0\x03\0\x01!",
    ] {
        assert!(!is_answered(&connect(&brokers[0]), frame));
        assert!(is_answered(&bystander, API_VERSIONS));
    }
    rlimit::increase_nofile_limit(2 * limits::CONNECTIONS as u64).unwrap();
    let others = Vec::from_iter((1..limits::CONNECTIONS).map(|_| connect(&brokers[0])));
    assert!(is_answered(others.last().unwrap(), API_VERSIONS));
    assert!(!is_answered(&connect(&brokers[0]), API_VERSIONS));
    assert!(is_answered(&bystander, API_VERSIONS));
}

#[test]
fn only_the_printed_address_with_its_token_may_attach() {
    let site = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site");
    fs::create_dir_all(&site).unwrap();
    fs::write(site.join("index.html"), "the playground").unwrap();
    let (mut server, _) = Server::ready(ORDERS, &["--site", site.to_str().unwrap()]);
    let address = server.read_line();
    let (host, token) =
        address.strip_prefix("playground=http://").unwrap().split_once("/#attach=").unwrap();
    let status = |path: &str, named_host: &str, origin: &str| {
        let mut stream = connect(host);
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a2V5";
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {named_host}\r\n{origin}{upgrade}\r\n\r\n")
            .unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_string()
    };
    let (socket, origin) = (format!("/attach?token={token}"), format!("Origin: http://{host}\r\n"));
    assert_eq!([status("/", host, ""), status(&socket, host, &origin)], ["200", "101"]);
    let refused = [
        status("/", "rebound.example", ""),
        status(&socket, "rebound.example", &origin),
        status(&socket, host, "Origin: http://other.example\r\n"),
        status(&socket, host, ""),
        status("/attach?token=guess", host, &origin),
        status("/attach", host, &origin),
    ];
    assert_eq!(refused, ["403"; 6]);
}
