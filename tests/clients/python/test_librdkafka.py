"""librdkafka, through confluent-kafka, against `highwater serve`."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pytest
from confluent_kafka import Consumer, KafkaError, Message, Producer, TopicPartition

from highwater import Highwater

CLUSTER = """
cluster brokers=3 broker.session.timeout.ms=3000 broker.heartbeat.interval.ms=500 \\
  group.initial.rebalance.delay.ms=0 transaction.state.log.num.partitions=1 \\
  group.consumer.min.heartbeat.interval.ms=500 group.consumer.heartbeat.interval.ms=500
topic __transaction_state assignment=1:2:3 cleanup.policy=compact min.insync.replicas=2
topic orders assignment=1:2:3,2:3:1 min.insync.replicas=2
topic invoices assignment=2:3:1,3:1:2 min.insync.replicas=2
"""
PATIENCE_S = 90
STARTED_MS = int(time.time() * 1000)


class Order(NamedTuple):
    partition: int | None
    key: bytes | None
    value: bytes | None
    headers: Any
    timestamp: int

    @staticmethod
    def number(n: int) -> "Order":
        """Among them are absent keys and values, bytes that are no text, and repeated headers."""
        key = None if n % 7 == 0 else b"\xff\x00order-%d" % n
        value = None if n % 11 == 0 else b"\xfe%d" % n + b"tea " * 250
        headers = [("trace", b"\x00%d" % n), ("trace", b""), ("注文", None)]
        return Order(n % 2, key, value, headers, STARTED_MS - n)

    @staticmethod
    def read_from(it: Message) -> "Order":
        return Order(it.partition(), it.key(), it.value(), it.headers(), it.timestamp()[1])


class Shop:
    """A producer that keeps what became of its records."""

    def __init__(self, kafka: Highwater, settings: dict[str, Any]) -> None:
        self.producer = Producer(
            {"bootstrap.servers": kafka.bootstrap_servers, "client.id": "shop", **settings}
        )
        self.outcomes: list[KafkaError | None] = []

    def send(self, orders: list[Order], topic: str = "orders") -> None:
        for order in orders:
            self.producer.produce(topic, **order._asdict(), on_delivery=self._keep)

    def flush(self) -> None:
        assert self.producer.flush(PATIENCE_S) == 0
        assert set(self.outcomes) == {None}

    def _keep(self, error: KafkaError | None, _: Message) -> None:
        self.outcomes.append(error)


def member(kafka: Highwater, name: str, topic: str, settings: dict[str, Any]) -> Consumer:
    common = {"bootstrap.servers": kafka.bootstrap_servers, "auto.offset.reset": "earliest"}
    consumer = Consumer({**common, "client.id": name, "enable.auto.commit": False, **settings})
    consumer.subscribe([topic])
    return consumer


def poll_until(members: list[Consumer], is_done: Callable[[list[Message]], bool]) -> list[Message]:
    deadline, messages = time.monotonic() + PATIENCE_S, list[Message]()
    while not is_done(messages):
        assert time.monotonic() < deadline, f"gave up after {len(messages)} records"
        messages += [message for it in members for message in it.consume(20, 0.05)]
        assert [it.error() for it in messages if it.error()] == []
    return messages


def by_partition(orders: list[Order]) -> list[Order]:
    """Keeps the order within each partition, which is all that Kafka promises."""
    return sorted(orders, key=lambda it: it.partition or 0)


@pytest.fixture
def kafka() -> Iterator[Highwater]:
    with Highwater(CLUSTER, "--fail-on", "lost,duplicated") as server:
        yield server


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_a_group_reads_all_that_was_sent_through_a_leaders_death(
    kafka: Highwater, codec: str, protocol: str
) -> None:
    orders = [Order.number(n) for n in range(300)]
    shop = Shop(kafka, {"enable.idempotence": True, "compression.type": codec})
    group: dict[str, Any] = {"group.id": "billing", "group.protocol": protocol}
    if protocol == "classic":
        group["heartbeat.interval.ms"] = 500
    with member(kafka, "a", "orders", group) as a, member(kafka, "b", "orders", group) as b:
        poll_until([a, b], lambda _: len(a.assignment()) == len(b.assignment()) == 1)
        shop.send(orders[:100])
        shop.flush()

        # The next leader gets records that are not acknowledged, so it must know their retries.
        kafka.run("cut b1 b3")
        shop.send(orders[100:200])
        kafka.run("wait until log-end orders-0@b2 > 50", "kill b1")
        shop.send(orders[200:])
        shop.flush()

        messages = poll_until([a, b], lambda read: len(read) >= len(orders))
        for consumer in a, b:
            consumer.commit(asynchronous=False)

    assert by_partition([Order.read_from(it) for it in messages]) == by_partition(orders)
    assert kafka.fact("leader orders-0") == "2"
    assert kafka.fact("records orders-0") == kafka.fact("committed billing/orders-0") == "150"
    assert (int(kafka.fact("log-size orders-0")) < 100_000) == (codec != "none")
    verdict = kafka.stop()
    assert verdict.exit_code == 0, verdict.report


def test_the_auditor_names_what_acks_1_loses(kafka: Highwater) -> None:
    def order(key: bytes) -> Order:
        return Order(0, key, b"tea", [], STARTED_MS)

    shop = Shop(kafka, {"acks": 1})
    shop.send([order(b"safe-1")])
    shop.flush()
    kafka.run("wait until high-watermark orders-0 == 1", "cut b1 b2,b3")
    shop.send([order(b"doomed-1"), order(b"doomed-2")])
    shop.flush()
    kafka.run("kill b1", "wait until leader orders-0 == 2")
    shop.send([order(b"safe-2")])
    shop.flush()

    with member(kafka, "reader", "orders", {"group.id": "billing"}) as reader:
        messages = poll_until([reader], lambda read: len(read) >= 2)
    assert [it.key() for it in messages] == [b"safe-1", b"safe-2"]
    assert kafka.fact("lost orders") == "2"
    exit_code, report = kafka.stop()
    assert exit_code == 1
    assert report.splitlines()[:2] == [
        "Audit: 4 acknowledged, 2 lost, 0 duplicated, 0 reordered.",
        "lost: orders-0 offsets 1 to 2, sent by shop",
    ]
    assert "With acks=1, broker 1 answered before the next leader had a copy." in report


def test_the_auditor_names_what_a_plain_retry_duplicates(kafka: Highwater) -> None:
    shop = Shop(kafka, {"enable.idempotence": False})
    shop.send([Order(0, b"once", b"tea", [], STARTED_MS)])
    shop.flush()
    kafka.run("cut b1 b3")
    shop.send([Order(0, b"twice", b"tea", [], STARTED_MS)])
    kafka.run("wait until log-end orders-0@b2 == 2", "kill b1")
    shop.flush()

    assert kafka.fact("keys orders-0") == "once,twice,twice"
    exit_code, report = kafka.stop()
    assert exit_code == 1
    assert report.splitlines()[:2] == [
        "Audit: 2 acknowledged, 0 lost, 1 duplicated, 0 reordered.",
        "duplicated: orders-0 offset 2, sent by shop",
    ]


def test_a_processor_is_exactly_once_through_its_coordinators_death(kafka: Highwater) -> None:
    orders = [Order.number(n) for n in range(100)]
    shop = Shop(kafka, {"enable.idempotence": True})
    shop.send(orders)
    shop.flush()

    biller = Shop(kafka, {"client.id": "biller", "transactional.id": "biller"})
    biller.producer.init_transactions(PATIENCE_S)
    with member(kafka, "biller", "orders", {"group.id": "billing"}) as source:
        billed = 0
        while billed < len(orders):
            batch = poll_until([source], bool)
            biller.producer.begin_transaction()
            biller.send([Order.read_from(it) for it in batch], "invoices")
            biller.flush()
            if billed < 50 <= billed + len(batch):
                assert kafka.fact("transaction-state biller") == "Ongoing"
                kafka.run("kill txn-coordinator:biller")
            offsets: list[TopicPartition] = source.position(source.assignment())
            group = source.consumer_group_metadata()
            biller.producer.send_offsets_to_transaction(offsets, group, PATIENCE_S)
            biller.producer.commit_transaction(PATIENCE_S)
            billed += len(batch)

    with member(kafka, "reader", "invoices", {"group.id": "audit"}) as reader:
        invoices = poll_until([reader], lambda read: len(read) >= len(orders))
    assert by_partition([Order.read_from(it) for it in invoices]) == by_partition(orders)
    kafka.run("wait until transaction-state biller == CompleteCommit")
    assert kafka.fact("leader __transaction_state-0") == "2"
    assert kafka.fact("records invoices-0") == kafka.fact("committed billing/orders-0") == "50"
    verdict = kafka.stop()
    assert verdict.exit_code == 0, verdict.report
