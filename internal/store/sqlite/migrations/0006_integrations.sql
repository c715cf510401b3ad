-- +goose Up

-- The bytes of files. Only a backup has any here: a data folder keeps them beside the database.
CREATE TABLE chunks (
    content TEXT NOT NULL,
    n       INTEGER NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (content, n)
);
