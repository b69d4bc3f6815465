-- +goose Up
CREATE TABLE contents (hash TEXT COLLATE "C" PRIMARY KEY, body BYTEA NOT NULL);

-- The reference keeps a pruning from taking what a run has only just begun to use.
CREATE TABLE content_uses (
    run     BIGINT NOT NULL,
    case_id TEXT COLLATE "C" NOT NULL,
    trial   BIGINT NOT NULL,
    hash    TEXT COLLATE "C" NOT NULL REFERENCES contents,
    PRIMARY KEY (run, case_id, trial, hash)
);
CREATE INDEX content_uses_by_hash ON content_uses (hash);
