-- +goose Up

-- A payload column holds JSON, or "#" and the number of a blob.
CREATE TABLE runs (
    key             bigint PRIMARY KEY,
    revision        bigint NOT NULL,
    turn_node       bigint NOT NULL DEFAULT 0,
    turn_until      bigint NOT NULL DEFAULT 0,
    removal         bigint NOT NULL,
    aliased         bigint NOT NULL,
    version         bigint NOT NULL,
    start_time      bigint NOT NULL,
    update_time     bigint NOT NULL,
    end_time        bigint NOT NULL,
    id              text COLLATE "C" NOT NULL,
    name            text COLLATE "C" NOT NULL,
    status          text COLLATE "C" NOT NULL,
    correlation_id  text COLLATE "C" NOT NULL,
    parent_id       text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    classifier      text COLLATE "C" NOT NULL,
    detail          bytea NOT NULL,
    input           bytea NOT NULL,
    output          bytea NOT NULL,
    variables       bytea NOT NULL
) WITH (fillfactor = 85, autovacuum_vacuum_scale_factor = 0.03, autovacuum_analyze_scale_factor = 0.03);
CREATE UNIQUE INDEX runs_by_alias ON runs (id) WHERE aliased = 1;
CREATE INDEX runs_by_name ON runs (name, status, start_time, key) INCLUDE (update_time, end_time) WHERE removal < 2;
CREATE INDEX runs_by_start ON runs (status, start_time, key) INCLUDE (update_time, end_time, name) WHERE removal < 2;
CREATE INDEX runs_by_update ON runs (status, update_time, key) INCLUDE (start_time, end_time, name) WHERE removal < 2;
CREATE INDEX runs_by_end ON runs (status, end_time, key) INCLUDE (start_time, update_time, name) WHERE removal < 2;
CREATE INDEX runs_by_correlation ON runs (substr(correlation_id, 1, 200), start_time) WHERE correlation_id <> '';
CREATE INDEX runs_by_parent ON runs (parent_id, start_time) WHERE parent_id <> '';
CREATE INDEX runs_by_idempotency ON runs (substr(idempotency_key, 1, 200), name, status, (key + 0)) WHERE idempotency_key <> '';

CREATE TABLE tasks (
    run            bigint NOT NULL,
    n              bigint NOT NULL,
    version        bigint NOT NULL,
    fork           bigint NOT NULL,
    owed           bigint NOT NULL,
    poll_count     bigint NOT NULL,
    callback_after bigint NOT NULL,
    start_time     bigint NOT NULL,
    update_time    bigint NOT NULL,
    end_time       bigint NOT NULL,
    status         text COLLATE "C" NOT NULL,
    ending         text COLLATE "C" NOT NULL,
    ref            text COLLATE "C" NOT NULL,
    pass           text COLLATE "C" NOT NULL,
    type           text COLLATE "C" NOT NULL,
    def_name       text COLLATE "C" NOT NULL,
    workflow       text COLLATE "C" NOT NULL,
    worker_id      bytea NOT NULL,
    detail         bytea NOT NULL,
    input          bytea NOT NULL,
    output         bytea NOT NULL,
    params         bytea NOT NULL,
    PRIMARY KEY (run, n)
) WITH (fillfactor = 85, autovacuum_vacuum_scale_factor = 0.03, autovacuum_analyze_scale_factor = 0.03);
CREATE INDEX tasks_by_ref ON tasks ((run + 0), ref, pass, (n + 0)) WHERE ref IS NOT NULL;
CREATE INDEX tasks_open ON tasks ((run + 0), (n + 0)) WHERE ending = '';
CREATE INDEX tasks_owed ON tasks ((run + 0), (n + 0)) WHERE owed = 1;
CREATE INDEX tasks_troubled ON tasks (ending, (run + 0), (n + 0)) WHERE ending <> '' AND ending <> 'COMPLETED';
CREATE INDEX tasks_by_type ON tasks (type, run, n) WHERE type IS NOT NULL;

-- Rows here live briefly, and claims slow down while dead ones stay in the indexes: vacuum early, and without pauses.
-- state is 0 for work that waits for its deadline, 1 for ready and 2 for held. n is 0 for a run's own deadline.
-- version is the record's, for as long as the work is ready.
CREATE TABLE work (
    run        bigint NOT NULL,
    n          bigint NOT NULL,
    state      bigint NOT NULL,
    priority   bigint NOT NULL,
    since      bigint NOT NULL,
    due        bigint NOT NULL,
    hold       bigint NOT NULL,
    version    bigint NOT NULL,
    attempts   bigint NOT NULL DEFAULT 0,
    queue      text COLLATE "C" NOT NULL,
    lane       text COLLATE "C" NOT NULL,
    limit_name text COLLATE "C" NOT NULL,
    PRIMARY KEY (run, n)
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 500,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, vacuum_index_cleanup = on);
CREATE INDEX work_ready ON work (queue, lane, priority DESC, since, run, n) WHERE state = 1;
CREATE INDEX work_held ON work (limit_name) WHERE state = 2 AND limit_name <> '';
CREATE INDEX work_due ON work (due, run, n) WHERE due > 0;

CREATE TABLE handouts (
    name    text COLLATE "C" NOT NULL,
    at      bigint NOT NULL,
    expires bigint NOT NULL,
    amount  bigint NOT NULL,
    PRIMARY KEY (name, at, expires)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 500,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, vacuum_index_cleanup = on);

CREATE TABLE places (
    run         bigint PRIMARY KEY,
    capacity    bigint NOT NULL,
    waiting     bigint NOT NULL,
    place_group text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 500,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, vacuum_index_cleanup = on);
CREATE INDEX places_by_group ON places (place_group, waiting, (run + 0));

CREATE TABLE outbox (
    sender   bigint NOT NULL,
    seq      bigint NOT NULL,
    due      bigint NOT NULL,
    attempts bigint NOT NULL DEFAULT 0,
    body     bytea NOT NULL,
    PRIMARY KEY (sender, seq)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 500,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, vacuum_index_cleanup = on);
CREATE INDEX outbox_due ON outbox (due, sender, seq) WHERE due > 0;

CREATE TABLE blobs (
    run  bigint NOT NULL,
    id   bigint NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (run, id)
);

CREATE TABLE plans (
    hash   text COLLATE "C" NOT NULL PRIMARY KEY,
    source bytea NOT NULL
);

CREATE TABLE logs (
    id      bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    run     bigint NOT NULL,
    at      bigint NOT NULL,
    task_id text COLLATE "C" NOT NULL,
    line    bytea NOT NULL
);
CREATE INDEX logs_by_task ON logs (task_id, at, id);
CREATE INDEX logs_by_run ON logs (run);

CREATE TABLE polls (
    task_type text COLLATE "C" NOT NULL,
    domain    text COLLATE "C" NOT NULL,
    at        bigint NOT NULL,
    worker_id bytea NOT NULL,
    PRIMARY KEY (task_type, domain)
) WITH (fillfactor = 30);

CREATE TABLE documents (
    kind    text COLLATE "C" NOT NULL,
    name    text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    body    bytea NOT NULL,
    PRIMARY KEY (kind, name, version)
);

CREATE TABLE metadata (
    id       bigint PRIMARY KEY,
    revision bigint NOT NULL
);
INSERT INTO metadata (id, revision) VALUES (1, 1);

-- Each writer's last transaction, for a writer that lost the reply to its COMMIT.
CREATE TABLE receipts (
    writer  bigint PRIMARY KEY,
    serial  bigint NOT NULL,
    written timestamptz NOT NULL
) WITH (fillfactor = 20);
