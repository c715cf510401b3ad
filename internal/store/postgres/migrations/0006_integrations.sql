-- +goose Up

-- The bytes of files.
CREATE TABLE chunks (
    content text COLLATE "C" NOT NULL,
    n       bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (content, n)
);

-- The nodes that serve, and the oldest format that one may have. Only the default namespace's rows count.
CREATE TABLE nodes (
    id     bigint PRIMARY KEY,
    host   text NOT NULL,
    format bigint NOT NULL,
    seen   timestamptz NOT NULL
);
CREATE TABLE oldest_format (format bigint PRIMARY KEY);
INSERT INTO oldest_format (format) VALUES (6);

-- Nodes of earlier formats are in no list. Each of their commits names this column, so one that was frozen can write no more.
ALTER TABLE receipts RENAME COLUMN written TO committed;
