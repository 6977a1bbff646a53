from confluent_kafka import Producer

from highwater import Highwater

CLUSTER = """
cluster brokers=3 broker.session.timeout.ms=3000 broker.heartbeat.interval.ms=500
topic orders assignment=1:2:3 min.insync.replicas=2
"""
SETTINGS = {"client.id": "shop", "acks": "all"}


def test_no_order_is_lost_with_its_leader() -> None:
    with Highwater(CLUSTER, "--fail-on", "lost,duplicated") as kafka:
        with Producer({"bootstrap.servers": kafka.bootstrap_servers, **SETTINGS}) as shop:
            shop.produce("orders", key="order-1", value="tea")
            assert shop.flush(60) == 0

            # Only the leader gets the second order, and then it dies.
            kafka.run("wait until high-watermark orders-0 == 1", "cut b1 b2,b3")
            shop.produce("orders", key="order-2", value="milk")
            kafka.run("wait until log-end orders-0 == 2", "kill b1")
            kafka.run("wait until leader orders-0 == 2")
            assert shop.flush(60) == 0

        orders = kafka.fact("keys orders-0")
        verdict = kafka.stop()
        assert verdict.exit_code == 0, verdict.report
        assert orders == "order-1,order-2"
