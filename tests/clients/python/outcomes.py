"""Records each outcome on doc-done once, however often it comes. Usage: outcomes.py DATABASE"""

import json
import os
import sqlite3
import sys
from contextlib import closing, suppress

from confluent_kafka import Consumer, KafkaException


def record(database: sqlite3.Connection, value: bytes) -> None:
    outcome = json.loads(value)
    row = (outcome["taskId"], outcome["run"], outcome["status"])
    with database:
        # Your own writes belong in this transaction, so that they too happen once.
        new = database.execute("INSERT OR IGNORE INTO outcome VALUES (?, ?, ?)", row).rowcount
    print("recorded" if new else "duplicate", *row, flush=True)


def main(path: str) -> None:
    consumer = Consumer(
        {
            "bootstrap.servers": os.environ["DOCMESH_KAFKA_BROKERS"],
            "group.id": os.environ.get("GROUP", "outcomes-example"),
            "auto.offset.reset": "earliest",
            "enable.auto.offset.store": False,
        }
    )
    consumer.subscribe([os.environ.get("DOCMESH_KAFKA_TOPICS_DONE", "doc-done")])
    with closing(consumer), closing(sqlite3.connect(path)) as database:
        database.execute(
            "CREATE TABLE IF NOT EXISTS outcome (task_id, run, status, PRIMARY KEY (task_id, run))"
        )
        while True:
            message = consumer.poll(0.5)
            if message is None:
                continue
            if message.error():
                raise KafkaException(message.error())
            record(database, message.value() or b"")
            # Only now may the offset be committed. A crash before this repeats the message.
            consumer.store_offsets(message)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(sys.argv[1])
