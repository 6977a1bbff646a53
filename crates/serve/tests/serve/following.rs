//! A page that is sent the inputs has the very same run.

use highwater_serve::Sandbox;
use highwater_session::served::Message;
use highwater_session::timeline::Timeline;
use kafka_protocol::messages::OffsetFetchRequest;

use crate::wire::*;

fn catch_up(page: &mut Timeline, sandbox: &Sandbox) {
    let Some(Message::Inputs { inputs, until }) = Message::decode(&sandbox.take_message()) else {
        panic!()
    };
    page.receive(inputs, until);
    page.seek(u64::MAX);
    page.work(u32::MAX);
    assert_eq!(page.session().world().digest(), sandbox.session().world().digest());
}

#[test]
fn a_page_has_the_servers_state_and_can_look_back() {
    let script = format!("{ORDERS}\nwait until acked shop == 1\ncut b1 b2,b3\nwait 5s\nkill b1");
    let (sandbox, mut page) =
        (Sandbox::new(&script).unwrap().with_page(), Timeline::follow(&script, None).unwrap());
    let mut client = sandbox.connect("shop", 1);
    produce(&mut client, &records(&["safe"]), -1);
    catch_up(&mut page, &sandbox);
    let early = sandbox.session();

    sandbox.wait(100);
    sandbox.act("slow shop b1 20ms").unwrap();
    produce(&mut client, &records(&["lost", &"long".repeat(100)]), 1);
    fetch(&mut client, 0);
    sandbox.wait(20_000);
    let request = OffsetFetchRequest::default().with_group_id(name("billing"));
    sandbox.act("start b1").unwrap();
    sandbox.wait(10_000);
    coordinator(&sandbox, "app", 0, "billing").call(7, &request).unwrap();
    catch_up(&mut page, &sandbox);
    assert_eq!(page.session().fact("lost orders").unwrap(), "2");

    page.seek(early.now());
    page.work(u32::MAX);
    assert_eq!(page.session().world().digest(), early.world().digest());
}

#[test]
fn a_page_is_sent_no_secret_of_a_typed_line() {
    let sandbox = Sandbox::new(ORDERS).unwrap().with_page();
    sandbox.act("producer till topic=orders ssl.key.password=sesame").unwrap();
    let message = String::from_utf8_lossy(&sandbox.take_message()).into_owned();
    assert!(message.contains("producer till") && !message.contains("sesame"));
}

#[test]
fn a_page_is_sent_no_header_and_only_the_start_of_a_value() {
    let sandbox = Sandbox::new(ORDERS).unwrap().with_page();
    let mut sent = records(&[&format!("start{}finish", ".".repeat(200))]);
    sent[0].headers.insert(name("authorization"), Some("sesame".into()));
    produce(&mut sandbox.connect("shop", 1), &sent, -1);
    let message = String::from_utf8_lossy(&sandbox.take_message()).into_owned();
    assert_eq!(
        ["start", "finish", "sesame"].map(|word| message.contains(word)),
        [true, false, false]
    );
}
