-- +goose Up

CREATE TABLE items (
    run      INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    id       TEXT NOT NULL,
    line     TEXT NOT NULL,
    position INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    body     BLOB NOT NULL,
    PRIMARY KEY (run, kind, id)
) WITHOUT ROWID;
CREATE INDEX items_by_line ON items (run + 0, kind, line, position, seq, id) WHERE line <> '';

CREATE TABLE tags (
    run    INTEGER NOT NULL,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;
CREATE INDEX tags_by_value ON tags (name, value, run) WHERE value IS NOT NULL;

CREATE INDEX tasks_by_name ON tasks (def_name, run, n) WHERE def_name <> type;
CREATE INDEX tasks_by_start ON tasks (start_time, run, n) WHERE start_time > 0;
CREATE INDEX tasks_by_end ON tasks (end_time, run, n) WHERE end_time > 0;
CREATE INDEX runs_removed ON runs (key) WHERE removal > 0;
