-- +goose Up

CREATE TABLE items (
    run      bigint NOT NULL,
    kind     text COLLATE "C" NOT NULL,
    id       text COLLATE "C" NOT NULL,
    line     text COLLATE "C" NOT NULL,
    position bigint NOT NULL,
    seq      bigint NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (run, kind, id)
) WITH (autovacuum_vacuum_scale_factor = 0.03);
CREATE INDEX items_by_line ON items ((run + 0), kind, line, position, seq, id) WHERE line <> '';

CREATE TABLE tags (
    run    bigint NOT NULL,
    name   text COLLATE "C" NOT NULL,
    value  text COLLATE "C" NOT NULL,
    number bigint NOT NULL,
    PRIMARY KEY (run, name)
);
CREATE INDEX tags_by_value ON tags (name, value, run) WHERE value IS NOT NULL;

CREATE INDEX tasks_by_name ON tasks (def_name, run, n) WHERE def_name <> type;
CREATE INDEX tasks_by_start ON tasks (start_time, run, n) WHERE start_time > 0;
CREATE INDEX tasks_by_end ON tasks (end_time, run, n) WHERE end_time > 0;
CREATE INDEX runs_removed ON runs (key) WHERE removal > 0;
