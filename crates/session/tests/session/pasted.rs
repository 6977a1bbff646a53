//! Commands as docs and terminals print them.

use expect_test::expect;
use highwater_session::rewrite::without_secrets;
use highwater_session::{Session, Verdict};
use highwater_syntax::{self as syntax, Shell};

const TRANSCRIPT: &str = include_str!("vectors/commands.txt");

fn plain(text: &str) -> String {
    let statements = match syntax::parse(text) {
        Ok(statements) => statements,
        Err(error) => return error.to_string(),
    };
    for statement in &statements {
        assert_eq!(syntax::parse(statement.plain()).unwrap()[0].command, statement.command);
    }
    statements.iter().map(|it| it.plain()).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_transcript_runs_however_it_was_saved() {
    for text in [
        TRANSCRIPT.into(),
        TRANSCRIPT.replace('\n', " \r\n"),
        format!("\u{feff}```console\n{TRANSCRIPT}```\n"),
        TRANSCRIPT.replace(' ', "\u{a0}"),
        TRANSCRIPT.replace(' ', "\u{3000}"),
        TRANSCRIPT.replace(" \"", " “").replace('"', "”").replace(" '", " ‘").replace('\'', "’"),
        TRANSCRIPT.replace(" --", " –"),
    ] {
        let script = text + include_str!("vectors/commands.expect");
        let mut session = Session::new(&script, None).unwrap();
        session.finish();
        assert_eq!(session.verdict(), Verdict::Passed, "{script}");
        assert_eq!(session.output().iter().filter(|it| it.kind.name() == "held").count(), 5);
    }
}

#[test]
fn prompts_and_wrappers_leave_the_tool() {
    let expected = &syntax::parse("kafka-topics.sh --list").unwrap()[0].command;
    for line in [
        "/opt/kafka/bin/kafka-topics.sh --list",
        "$KAFKA_HOME/bin/kafka-topics --list",
        r".\bin\windows\kafka-topics.bat --list",
        "C:\\kafka>bin\\windows\\kafka-topics.bat ^\n --list",
        "PS C:\\kafka> kafka-topics.bat `\n --list",
        "> bin/kafka-topics.sh --list",
        "$ cd /\nI have no name!@kafka-client:/$ kafka-topics.sh --list",
        "(base) ada@mac kafka % bin/kafka-topics.sh --list",
        "/opt/kafka/bin $ ./kafka-topics.sh \\\r\n\r\n  --list",
        "sudo -n kafka-topics.sh --list &>/dev/null",
        "sh bin/kafka-topics.sh \\ −−list",
        "ssh -p 22 kafka1 'cd /opt/kafka;bin/kafka-topics.sh --list'",
        "kubectl run c --restart Never --image kafka --command -- kafka-topics.sh --list",
        "kafka-topics.sh --bootstrap-server `hostname -f`:9092 --list",
        "B=$(aws kafka get-bootstrap-brokers)\nC=$B\nkafka-topics.sh --bootstrap-server $C --list",
        "K=\"docker exec $(docker ps -q) kafka-topics\"\n$K --list",
        "[app@kafka-0 ~]$ kafka-topics --list\norders\nit's",
        "root@3f2a:/opt/kafka# ./kafka-topics.sh --list",
        "sudo -u kafka KAFKA_OPTS='-Da=b -Dc=d' kafka-topics.sh --list 2>/dev/null",
        "docker exec -it -e A=b --workdir /opt kafka-cluster kafka-topics --list",
        "docker compose -f lab.yml exec -T kafka-1 kafka-topics --list",
        "docker run --rm --network host apache/kafka:4.3.1 /opt/kafka/bin/kafka-topics.sh --list",
        "kubectl -n kafka exec -ti my-kafka-0 -c kafka -- bin/kafka-topics.sh --list",
        "kubectl run kafka-client -ti --image=strimzi/kafka --rm=true -- kafka-topics.sh --list",
        "docker exec kafka bash -c \"cd /opt/kafka && bin/kafka-topics.sh --list\"",
        "#!/bin/bash\nset -euo pipefail\nK='docker exec kafka kafka-topics'\n$K --list || true",
        "kafka-topics.sh --bootstrap-server \"$B\" --command-config=${DIR}/a.properties --list",
    ] {
        let statements = syntax::parse(line).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(
            statements.iter().map(|it| &it.command).collect::<Vec<_>>(),
            [expected],
            "{line}"
        );
    }
}

#[test]
fn a_long_word_of_operators_is_read_to_its_end() {
    // In quadratic time this takes many minutes.
    let line = format!("kafka-topics.sh --topic {}", "|;".repeat(900_000));
    expect!["line 1: `|` cannot take this command's output here. Leave out the rest of the line."]
        .assert_eq(&syntax::parse(&line).unwrap_err().to_string());
}

#[test]
fn variables_files_and_pipes_give_their_text() {
    for (pasted, meant) in [
        (
            "export T=a; N=3\nkafka-topics --topic \"$T\" --partitions=${N}",
            "kafka-topics.sh --topic a --partitions=3",
        ),
        (
            "kafka-topics --topic ${T:-orders} --config 'a=$T'",
            r#"kafka-topics.sh --topic orders --config "a=\$T""#,
        ),
        ("T=a\ntopic $T\nsay \"$5 and $HOME\"", "topic a\nsay \"$5 and $HOME\""),
        ("sleep 1.5", "wait 1.5s"),
        ("echo a|kafka-console-producer --topic t", "kafka-console-producer.sh --topic t <<< a"),
        ("sudo kafka-x --topic 'a|grep' --a=| -b", "kafka-x.sh --topic \"a|grep\" \"--a=|\" -b"),
        ("echo -e 'a b\\nc' | kafka-console-producer", "kafka-console-producer.sh <<< \"a b\nc\""),
        (
            "printf '%s\\n' a b | docker exec -i k kafka-console-producer &",
            "kafka-console-producer.sh <<< \"a\nb\" &",
        ),
        ("seq 2 3 |kafka-console-producer", "kafka-console-producer.sh <<< \"2\n3\""),
        (
            "V=1\nkafka-console-producer <<EOF\n$V\nEOF\nheal",
            "kafka-console-producer.sh <<< 1\nheal",
        ),
        (
            "V=1\n$ cat <<'END' | kafka-console-producer\n> $V\n> END",
            r#"kafka-console-producer.sh <<< "\$V""#,
        ),
        (
            "cat > /tmp/m.json <<EOF\n{}\nEOF\nkafka-x --a-file /tmp/m.json",
            "kafka-x.sh --a-file {}",
        ),
        ("$ cat m.json\n{}\n\n$ kafka-x --a-file=m.json", "kafka-x.sh --a-file={}"),
        (
            "$ kafka-console-producer.sh\n>it's # 1\n>\n^CBye",
            "kafka-console-producer.sh\n>it's # 1\n^C",
        ),
        (
            "kafka-topics --topic a|b --bootstrap-server <host>:<port>",
            "kafka-topics --topic a|b --bootstrap-server <host>:<port>",
        ),
    ] {
        assert_eq!(plain(pasted), meant);
    }
}

#[test]
fn what_cannot_work_names_its_line_and_cause() {
    for (pasted, message) in [
        ("\nkafka-topics --topic $TOPIC", "line 2: `$TOPIC` has no value here."),
        ("kafka-topics --topic $(cat name)", "`$(cat name)` has no value here."),
        ("kafka-topics --list | grep a", "`|` cannot take this command's output"),
        ("kafka-topics --list|grep a", "`|` cannot take this command's output"),
        ("T=$(cat name)\nkafka-topics --topic $T", "line 2: `$T` has no value here."),
        ("for t in a b; do kafka-topics --topic $t; done", "loops and conditions"),
        ("$ kafka-topics --create\n  --topic a", "line 2: `--topic` belongs to no command"),
        (&format!("kafka-topics{}", " --list".repeat(1_001)), "options on a line"),
        (&format!("kafka-x --topic {}", "a,".repeat(10_000)), "items in a list"),
        (&format!("kafka-x <<E\n{}E", "a\n".repeat(100_001)), "records in one send"),
        ("kafka-topics --list > out.txt", "`>` cannot take this command's output"),
        ("kafka-topics --list && kafka-topics --list", "several commands"),
        ("kafka-console-producer < events.txt", "no file `events.txt`"),
        ("kafka-console-producer <<EOF\na", "line 1: a here-document opens here"),
        ("kafka-topics \\\n --topic 'a", "line 2: a quote opens here"),
        ("$ kafka-topics --list\norders\nexpcet lost orders == 0", "line 3: unknown command"),
        ("docker compose up -d", "unknown command `docker`"),
        (&format!("A=aaaaaaaa\n{}", "A=$A$A\n".repeat(99)), "over the limit"),
        ("X='sh -c \"$X\"'\nsh -c \"$X\"", "shells inside one another"),
    ] {
        assert!(plain(pasted).contains(message), "{}", plain(pasted));
    }
}

#[test]
fn a_terminal_keeps_its_variables() {
    let mut shell = Shell::default();
    assert_eq!(shell.parse("T=orders").unwrap(), []);
    assert_eq!(shell.parse("topic $T").unwrap()[0].plain(), "topic orders");
}

#[test]
fn secrets_reach_neither_the_script_nor_a_link() {
    let pasted = "PW=S3cret\n\
        cat > client.properties <<EOF\nsasl.jaas.config=M required password=\"S3cret\";\nEOF\n\
        $ docker exec -e KEY=S3cret kafka kafka-configs --command-config client.properties \\\n\
        > --alter --broker 1 --add-config \"ssl.key.password=$PW\"\nS3cret\n";
    let mut session = Session::new("cluster", None).unwrap();
    session.insert(pasted).unwrap();
    for text in [session.script(), &without_secrets(pasted)] {
        assert!(text.contains("ssl.key.password=hidden") && !text.contains("S3cret"), "{text}");
    }
}
