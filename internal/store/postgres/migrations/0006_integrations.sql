-- +goose Up

-- The bytes of files.
CREATE TABLE chunks (
    content text COLLATE "C" NOT NULL,
    n       bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (content, n)
);
