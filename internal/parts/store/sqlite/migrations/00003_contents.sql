-- +goose Up
-- Attachments and changed files, compressed, each stored once under its hash.
CREATE TABLE contents (hash TEXT PRIMARY KEY, body BLOB NOT NULL);

-- Pruning removes a content along with its last use.
CREATE TABLE content_uses (
    run     INTEGER NOT NULL,
    case_id TEXT NOT NULL,
    trial   INTEGER NOT NULL,
    hash    TEXT NOT NULL,
    PRIMARY KEY (run, case_id, trial, hash)
) WITHOUT ROWID;
CREATE INDEX content_uses_by_hash ON content_uses (hash);
