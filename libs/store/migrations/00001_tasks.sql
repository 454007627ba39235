-- +goose Up

CREATE SEQUENCE docmesh_order_seq;

CREATE TABLE docmesh_task (
    task_id         text COLLATE "C" PRIMARY KEY,
    -- The message as it was sent, and what it stated.
    sent            bytea NOT NULL,
    storage_key     text NOT NULL,
    stated_sha256   text NOT NULL,
    stated_size     bigint NOT NULL,
    biz_type        text NOT NULL,
    file_name       text NOT NULL,
    -- Plain-text formats are told apart by this, so a parse is reused only where it is the same.
    extension       text NOT NULL GENERATED ALWAYS AS
        (coalesce(lower(substring(coalesce(nullif(file_name, ''), storage_key) FROM '\.[^./]*$')), '')) STORED,
    batch_id        text NOT NULL,
    bulk            boolean NOT NULL,
    trace_parent    text NOT NULL,
    -- The record that owns the task; null until the fetcher has seen one.
    owner_partition integer,
    owner_offset    bigint,
    -- order_key never changes. order_seq is set while the task has a place in that key's line.
    order_key       bytea,
    order_seq       bigint,
    -- The fence: a write must name this run, and it must be running.
    run             integer NOT NULL DEFAULT 1,
    running         boolean NOT NULL DEFAULT true,
    -- An ending that waits for earlier tasks of its order key.
    held_status     text,
    status          text NOT NULL CHECK (status IN ('NEW', 'PROCESSING', 'SUCCESS', 'FAILED', 'REJECTED', 'CANCELLED')),
    retry_count     integer NOT NULL DEFAULT 0,
    replay_count    integer NOT NULL DEFAULT 0,
    file_sha256     text,
    doc_type        text,
    parse_result    jsonb,
    -- The packed document without its pages; null unless a result is stored.
    outline         bytea,
    parser_version  text,
    ocr_version     text,
    rules_version   text,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    finished_at     timestamptz,
    -- When the task last entered Kafka from the start or from docmesh_retry, or entered docmesh_retry.
    sent_at         timestamptz NOT NULL DEFAULT now(),
    -- A deleted task keeps its row as a tombstone, so that a late duplicate cannot revive it.
    deleted_at      timestamptz
);
CREATE INDEX docmesh_task_running ON docmesh_task (sent_at) WHERE running;
CREATE INDEX docmesh_task_line ON docmesh_task (order_key, order_seq) WHERE order_seq IS NOT NULL;
CREATE INDEX docmesh_task_content ON docmesh_task (file_sha256, parser_version) WHERE outline IS NOT NULL;
CREATE INDEX docmesh_task_created ON docmesh_task (created_at, task_id);
CREATE INDEX docmesh_task_batch ON docmesh_task (batch_id, created_at, task_id) WHERE batch_id <> '';
CREATE INDEX docmesh_task_tombstone ON docmesh_task (deleted_at) WHERE deleted_at IS NOT NULL;

CREATE TABLE docmesh_page (
    task_id text COLLATE "C" NOT NULL,
    number  integer NOT NULL,
    source  text NOT NULL,
    text    text NOT NULL,
    -- The packed page without its text.
    layout  bytea NOT NULL,
    -- A page that is stored again gets a new id, so that a search entry made from its old text finds nothing.
    id      bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (task_id, number)
);
ALTER TABLE docmesh_page ALTER layout SET STORAGE EXTERNAL;

-- Parts wait here until their document is whole.
CREATE TABLE docmesh_part (
    task_id        text COLLATE "C" NOT NULL,
    run            integer NOT NULL,
    plan           text NOT NULL,
    unit           integer NOT NULL,
    digest         text NOT NULL,
    slice          integer NOT NULL,
    slices         integer NOT NULL,
    units          integer NOT NULL,
    parser_version text NOT NULL,
    ocr_version    text NOT NULL,
    data           bytea NOT NULL,
    PRIMARY KEY (task_id, run, plan, unit, digest, slice)
);
ALTER TABLE docmesh_part ALTER data SET STORAGE EXTERNAL;

-- Outcomes wait here until the broker has acknowledged them.
CREATE TABLE docmesh_outbox (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id      text NOT NULL,
    key          bytea NOT NULL,
    value        bytea NOT NULL,
    trace_parent text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now()
);

-- Messages wait here until they are due. Without a record, the task itself is sent to the fetcher.
CREATE TABLE docmesh_retry (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    due_at   timestamptz NOT NULL,
    task_id  text COLLATE "C",
    run      integer,
    record   bytea,
    attempts integer NOT NULL DEFAULT 0,
    round    integer NOT NULL DEFAULT 0,
    -- Names the failed record, so that a redelivered doc-retry message is stored once.
    origin   text UNIQUE
);
CREATE INDEX docmesh_retry_due ON docmesh_retry (due_at);
CREATE INDEX docmesh_retry_task ON docmesh_retry (task_id);

CREATE TABLE docmesh_dead_letter (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The task that the message names. run is null for a refused message, which touched no task.
    task_id         text COLLATE "C",
    run             integer,
    biz_type        text NOT NULL,
    stage           text NOT NULL,
    class           text NOT NULL,
    code            text NOT NULL,
    message         text NOT NULL,
    attempts        integer NOT NULL,
    topic           text NOT NULL,
    kafka_partition integer NOT NULL,
    kafka_offset    bigint NOT NULL,
    -- A docmesh.v1.Record: key, headers and value, byte for byte.
    record          bytea NOT NULL,
    -- The SHA-256 of the record's value.
    digest          bytea NOT NULL,
    state           text NOT NULL
        CHECK (state IN ('open', 'superseded', 'replaying', 'resolved', 'failed_again', 'resent', 'discarded')),
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    UNIQUE (digest, topic, kafka_partition, kafka_offset)
);
CREATE INDEX docmesh_dead_letter_task ON docmesh_dead_letter (task_id);
CREATE INDEX docmesh_dead_letter_state ON docmesh_dead_letter (state, id);

CREATE TABLE docmesh_event (
    task_id text COLLATE "C" NOT NULL,
    at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    run     integer NOT NULL,
    -- A stage, or "operator".
    actor   text NOT NULL,
    kind    text NOT NULL,
    detail  text NOT NULL DEFAULT ''
);
CREATE INDEX docmesh_event_task ON docmesh_event (task_id);
CREATE INDEX docmesh_event_at ON docmesh_event USING brin (at);

-- The version of the parsers and of OCR that started last; and oldest_build, once a migration shuts older builds out.
CREATE TABLE docmesh_component (
    name    text PRIMARY KEY,
    version text NOT NULL
);

CREATE VIEW doc_task AS
SELECT task_id, storage_key, file_sha256,
       CASE WHEN finished_at IS NOT NULL THEN doc_type END AS doc_type,
       status, retry_count,
       CASE WHEN finished_at IS NOT NULL THEN parse_result END AS parse_result,
       created_at, updated_at, nullif(biz_type, '') AS biz_type, nullif(file_name, '') AS file_name,
       nullif(batch_id, '') AS batch_id,
       CASE WHEN finished_at IS NOT NULL THEN parse_result #>> '{error,code}' END AS error_code,
       finished_at
FROM docmesh_task
WHERE deleted_at IS NULL;

CREATE VIEW doc_page AS
SELECT task_id, number, source, text
FROM docmesh_page JOIN docmesh_task USING (task_id)
WHERE finished_at IS NOT NULL;

-- +goose Down

DROP VIEW doc_page, doc_task;
DROP TABLE docmesh_component, docmesh_event, docmesh_dead_letter, docmesh_retry, docmesh_outbox,
    docmesh_part, docmesh_page, docmesh_task;
DROP SEQUENCE docmesh_order_seq;
