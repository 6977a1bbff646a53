//! A value leaves only if its config is known and is no secret.

use std::fs;
use std::path::Path;

use highwater_session::Session;
use highwater_session::rewrite::{Setting, without_secrets};
use highwater_syntax as syntax;
use highwater_wording as wording;

const SECRET: &str = "not-a-real";
const SCRIPTS: [&str; 2] =
    [include_str!("vectors/secrets.hw"), include_str!("vectors/secrets-typed.hw")];

fn assert_hidden_as(cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        assert_eq!(without_secrets(script), *expected);
        assert_eq!(without_secrets(expected), *expected, "hiding again changes nothing");
    }
}

/// All that a run has printed and told, and its hash.
fn told(script: &str, seed: u64) -> String {
    let mut session = Session::new(script, Some(seed)).unwrap();
    session.finish();
    let world = session.world();
    let notes = world.notes().since(highwater_engine::ids::NoteId::FIRST);
    let events = notes.map(|(_, note)| wording::describe(world, note).text);
    let lines: Vec<_> = session.output().iter().map(ToString::to_string).chain(events).collect();
    format!("{}\n{:x}", lines.join("\n"), session.world().digest())
}

#[test]
fn a_script_runs_the_same_without_its_secrets_and_tells_none() {
    for script in SCRIPTS {
        let shared = without_secrets(script);
        assert!(!shared.contains(SECRET), "{shared}");
        for seed in 1..=20 {
            let run = told(script, seed);
            assert!(!run.contains(SECRET), "{run}");
            assert_eq!(run, told(&shared, seed));
        }
    }
}

#[test]
fn names_that_the_run_goes_by_stay_whatever_they_look_like() {
    let script = "cluster racks=az=1,az=2\ntopic t\n\
        producer p topic=t transactional.id=app:1@host1\n\
        consumer c topics=t group.id=env=prod client.rack=az=2\n";
    assert_eq!(without_secrets(script), script);
}

#[test]
fn a_password_is_hidden_however_it_is_joined_to_its_name() {
    assert_hidden_as(&[
        ("# password:S3", "# password:hidden"),
        (r#"# "password":"S3""#, r#"# "password":hidden"#),
        ("# sasl.password S3abc", "# sasl.password hidden"),
        ("set p client.id=u:S3@h", "set p client.id=hidden"),
        (
            "set p sasl.oauthbearer.token.endpoint.url=https://h/t?S3",
            "set p sasl.oauthbearer.token.endpoint.url=hidden",
        ),
    ]);
}

#[test]
fn a_config_keeps_its_value_only_if_it_is_known_and_holds_no_credential() {
    assert_hidden_as(&[
        (
            "producer p topic=t ssl.key.password=S3 acks=1 pwd=S3 lingr.ms=5 # hi\r\n",
            "producer p topic=t ssl.key.password=hidden acks=1 pwd=hidden lingr.ms=hidden # hi\r\n",
        ),
        (
            "set p sasl.jaas.config='M required \\\n password=\"S3\";' &",
            "set p sasl.jaas.config=hidden &",
        ),
        (
            "cluster listener.name.x.ssl.keystore.key=\"S3\nS3\" vault.client.id=S3",
            "cluster listener.name.x.ssl.keystore.key=hidden vault.client.id=hidden",
        ),
        ("set p bootstrap.servers=u:S3,S3@h:9092", "set p bootstrap.servers=hidden"),
        (
            "set p client.id='a pw=S3' client.rack='a;pw=S3'",
            "set p client.id=hidden client.rack=hidden",
        ),
        (
            "set p sasl.oauthbearer.token.endpoint.url=https://h/token?key=S3",
            "set p sasl.oauthbearer.token.endpoint.url=hidden",
        ),
        ("PW=S3\nset p a.b=$PW c.d=${NONE:-S3}", "\nset p a.b=hidden c.d=hidden"),
        ("expect config p/a.b == S3", "expect config p/a.b == hidden"),
        ("wait until config p/a.b != S3 within 1s", "wait until config p/a.b != hidden within 1s"),
        ("ask Q config p/a.b == S3 A == none B", "ask Q config p/a.b == hidden A == none B"),
    ]);
    assert_eq!(Setting::parse("p/ssl.key.password=S3").unwrap().value, "hidden");
    assert_eq!(Setting::parse("rate=5/s").unwrap().value, "5/s");
}

#[test]
fn a_tool_keeps_the_values_only_of_flags_that_it_is_known_to_take() {
    assert_hidden_as(&[
        (
            "kafka-topics --bootstrap-server u:S3@h:9092 -bootstrap-s=S3@h --topic t --password S3",
            "kafka-topics --bootstrap-server hidden -bootstrap-s=hidden --topic t --password hidden",
        ),
        (
            "kafka-topics --config a.b=S3,S3 --sasl=S3",
            "kafka-topics --config a.b=hidden --sasl=hidden",
        ),
        (
            "kafka-configs -add-config retention.ms=1,ssl.key.password=[S3,S3],a=S3,S3",
            "kafka-configs -add-config retention.ms=1,ssl.key.password=hidden,a=hidden,hidden",
        ),
        (
            "kafka-configs --add-config=SCRAM-SHA-256=[password=S3]",
            "kafka-configs --add-config=SCRAM-SHA-256=hidden",
        ),
        (
            "kafka-console-consumer --property key.separator== --property schema.registry.url=S3",
            "kafka-console-consumer --property key.separator== --property schema.registry.url=hidden",
        ),
        (
            "echo pw=S3 > a.txt\nkafka-configs --add-config-file a.txt",
            "\nkafka-configs.sh --add-config-file hidden",
        ),
        (
            "kafka-topics --command-config /dev/stdin <<EOF\npw=S3\nEOF",
            "kafka-topics.sh --command-config /dev/stdin <<< hidden",
        ),
        ("kafka-topics --config a=1,b=S3", "kafka-topics --config a=hidden=hidden"),
        ("kafka-storage format --add-scram S3", "kafka-storage format --add-scram hidden"),
    ]);
}

#[test]
fn a_line_that_is_refused_keeps_no_secret_either() {
    assert_hidden_as(&[
        ("heal\nset p ssl.key.password='S3", "heal\nset p ssl.key.password=hidden"),
        ("set p a.b='S3\nS3+S3\nkill b1", "set p a.b=hidden\nhidden\nhidden"),
        ("set p ssl.key.password = open sesame", "set p ssl.key.password = hidden hidden"),
        ("set p a.b= UzNTM1MzUzNT==", "set p a.b= [hidden]=hidden"),
        ("prodcer p topic=t pw=S3 acks=1", "prodcer p topic=t pw=hidden acks=1"),
        ("send p ssl.key.password=S3", "send p ssl.key.password=hidden"),
        (
            "ssl.key.password=S3\npassword: S3\nS3",
            "ssl.key.password=hidden\npassword: hidden\nhidden",
        ),
    ]);
    for line in ["set p a.b=open S3", "a.b=S3", "kill u:S3@h,", "send p 1 a.b=S3 S3"] {
        let refusal = Session::new(line, None).map(drop).map_err(|it| it.to_string());
        assert!(refusal.as_ref().is_err_and(|it| !it.contains("S3")), "{refusal:?}");
    }
}

#[test]
fn lines_that_never_ran_become_comments_without_their_secrets() {
    let mut session =
        Session::new("wait 1s\nkill b9\nkafka-topics --list --login S3\n", None).unwrap();
    session.finish();
    session.act("kill b1").unwrap();
    assert!(
        session.script().contains("# kafka-topics --list --login hidden"),
        "{}",
        session.script()
    );
}

#[test]
fn a_comment_loses_what_is_written_like_a_secret() {
    assert_hidden_as(&[
        ("heal # a.url=http://h, and more", "heal # a.url=hidden"),
        ("# curl https://u:S3@h", "# curl hidden"),
        ("# curl -u admin:S3 https://h", "# curl -u hidden"),
        ("# Authorization: Bearer S3", "# Authorization: hidden"),
        ("# ssl.keystore.pasword: S3", "# ssl.keystore.pasword: hidden"),
        ("# パスワード: S3", "# パスワード: hidden"),
        ("# bootstrap.servers=u:S3%40h", "# bootstrap.servers=hidden"),
        ("# Password: S3\n# the password is S3", "# Password: hidden\n# the password is hidden"),
        (
            "# sasl.jaas.config = M \\\r\n#  S3;\r\n# kept\r\nheal",
            "# sasl.jaas.config = hidden\r\n# hidden\r\n# kept\r\nheal",
        ),
        (
            "# -----BEGIN KEY-----\n# S3\n# -----END KEY-----\n# kept",
            "# hidden\n# hidden\n# hidden\n# kept",
        ),
    ]);
}

#[test]
fn the_users_own_text_and_public_configs_are_untouched() {
    let script = "\u{feff}# Title: try acks=all or rate=5/s, RF=3 and lag == 100\r\n# =====\n\
        cluster combined controller.quorum.voters=1@a:9093,2@b:9093\n\
        consumer c topics=t group.id=ada@billing ssl.keystore.location=/etc/a.jks\n\
        say  “Set password=x”\n\tsend p value=token=1 \\\n key=a\n&\n\
        kafka-consumer-groups.sh --shift-by -5 --topic t:0,1\n>a:b@c\n^C\n\
        kafka-console-producer.sh --topic t <<< a=b\n";
    assert_eq!(without_secrets(script), script);
}

#[test]
fn every_lesson_and_scene_is_shared_as_it_is_written() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut paths = vec![root.join("lessons"), root.join("scenes")];
    let mut scripts = 0;
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "hw") {
            let script = fs::read_to_string(&path).unwrap();
            if syntax::parse(&script).unwrap().iter().all(|it| it.unwrapped.is_none()) {
                assert_eq!(without_secrets(&script), script, "{}", path.display());
                scripts += 1;
            }
        }
    }
    assert!(scripts > 20);
}
