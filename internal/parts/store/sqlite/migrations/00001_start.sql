-- +goose Up
CREATE TABLE runs (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    started_at  TEXT NOT NULL,
    finished_at TEXT NOT NULL DEFAULT '',
    kind        TEXT NOT NULL,
    label       TEXT NOT NULL DEFAULT '',
    agent       TEXT NOT NULL,
    agent_model TEXT NOT NULL,
    git_sha     TEXT NOT NULL,
    git_dirty   INTEGER NOT NULL DEFAULT 0,
    gate_exit   INTEGER,
    detail      TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_series ON runs (agent, label, started_at);
CREATE INDEX runs_by_commit ON runs (git_sha);

-- Suites, settings and watched text, each stored once under its hash.
CREATE TABLE blobs (hash TEXT PRIMARY KEY, body BLOB NOT NULL);

-- Small rows, clustered by run, so that a list never reads a transcript.
CREATE TABLE trial_rows (
    run            INTEGER NOT NULL,
    case_id        TEXT NOT NULL,
    trial          INTEGER NOT NULL,
    role           TEXT NOT NULL DEFAULT '',
    outcome        TEXT NOT NULL,
    graded_by      TEXT NOT NULL,
    causes         TEXT NOT NULL DEFAULT '[]',
    reason         TEXT NOT NULL,
    layers         TEXT NOT NULL DEFAULT '',
    model          TEXT NOT NULL DEFAULT '',
    latency_ns     INTEGER NOT NULL DEFAULT 0,
    tool_calls     INTEGER,
    tokens         INTEGER NOT NULL DEFAULT 0,
    agent_usd      REAL NOT NULL DEFAULT 0,
    agent_unpriced INTEGER NOT NULL DEFAULT 0,
    judge_usd      REAL NOT NULL DEFAULT 0,
    judge_unpriced INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, case_id, trial)
) WITHOUT ROWID;

CREATE TABLE verdict_rows (
    run       INTEGER NOT NULL,
    case_id   TEXT NOT NULL,
    trial     INTEGER NOT NULL,
    position  INTEGER NOT NULL,
    criterion TEXT NOT NULL,
    turn      INTEGER NOT NULL,
    layer     TEXT NOT NULL,
    outcome   TEXT NOT NULL,
    cause     TEXT NOT NULL,
    reason    TEXT NOT NULL,
    graded_by TEXT NOT NULL,
    found     TEXT NOT NULL,
    judgement TEXT,
    PRIMARY KEY (run, case_id, trial, position)
) WITHOUT ROWID;

-- The bulk of a trial: its transcript, its fault and the judges' exchanges.
CREATE TABLE transcripts (
    run     INTEGER NOT NULL,
    case_id TEXT NOT NULL,
    trial   INTEGER NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (run, case_id, trial)
);

CREATE TABLE labels (
    run         INTEGER NOT NULL,
    case_id     TEXT NOT NULL,
    trial       INTEGER NOT NULL,
    criterion   TEXT NOT NULL,
    passed      INTEGER NOT NULL,
    note        TEXT NOT NULL,
    labeller    TEXT NOT NULL,
    chance      REAL,
    labelled_at TEXT NOT NULL,
    PRIMARY KEY (run, case_id, trial, criterion)
) WITHOUT ROWID;

-- used_on is the day of the last use, counted from 1970.
CREATE TABLE judge_cache (key TEXT PRIMARY KEY, value BLOB NOT NULL, used_on INTEGER NOT NULL);

-- What one run leaves for the next, such as an endpoint's level or a batch id.
CREATE TABLE memos (key TEXT PRIMARY KEY, value BLOB NOT NULL);

-- A home-made harness's results table has this name once it is adopted. Its
-- rows stay as they were, and are also filed as runs for history and diff.
CREATE TABLE IF NOT EXISTS adopted_results (run_id, ran_at, git_sha, agent_model, case_id, passed, graded_by, reason);

INSERT INTO runs (id, started_at, finished_at, kind, label, agent, agent_model, git_sha)
SELECT id, at, at, 'adopted', 'adopted', 'adopted', agent_model, git_sha
FROM (
    SELECT coalesce(CAST(run_id AS TEXT), 'unknown') AS id,
           coalesce(strftime('%Y-%m-%dT%H:%M:%f000Z', min(ran_at), 'auto'), '1970-01-01T00:00:00.000000Z') AS at,
           coalesce(min(agent_model), 'unknown') AS agent_model,
           coalesce(min(git_sha), '') AS git_sha
    FROM adopted_results GROUP BY 1
) ORDER BY at;

INSERT INTO trial_rows (run, case_id, trial, outcome, graded_by, reason)
SELECT r.seq, coalesce(CAST(a.case_id AS TEXT), ''),
       row_number() OVER (PARTITION BY r.seq, coalesce(CAST(a.case_id AS TEXT), '')),
       CASE WHEN a.passed IS NULL OR a.graded_by = 'error' THEN 'error'
            WHEN lower(a.passed) IN ('1', '1.0', 'true') THEN 'pass' ELSE 'fail' END,
       coalesce(a.graded_by, ''), coalesce(a.reason, '')
FROM adopted_results a JOIN runs r ON r.id = coalesce(CAST(a.run_id AS TEXT), 'unknown');

-- With one min() in a query, SQLite takes the bare columns from the row that
-- holds it: here the first failure, else the first error, else the first pass.
CREATE VIEW results AS
SELECT run_id, ran_at, git_sha, agent_model, case_id, passed, graded_by, reason
FROM (
    SELECT r.id AS run_id, r.started_at AS ran_at, r.git_sha, r.agent_model, t.case_id,
           CASE sum(t.outcome = 'pass') WHEN 0 THEN 0 WHEN count(*) THEN 1 ELSE avg(t.outcome = 'pass') END AS passed,
           t.graded_by, t.reason,
           min(CASE t.outcome WHEN 'fail' THEN 0 WHEN 'pass' THEN 2 ELSE 1 END * 10000000 + t.trial)
    FROM runs r JOIN trial_rows t ON t.run = r.seq
    WHERE r.finished_at <> '' AND r.kind NOT IN ('adopted', 'bisect') AND t.role = '' AND t.outcome <> 'skipped'
    GROUP BY r.id, t.case_id
)
UNION ALL
SELECT run_id, ran_at, git_sha, agent_model, case_id, passed, graded_by, reason FROM adopted_results;

CREATE VIEW trials AS
SELECT r.id AS run_id, r.started_at AS ran_at, r.git_sha, r.git_dirty, r.agent, r.label AS run_label,
       r.finished_at <> '' AS run_finished, t.case_id, t.trial,
       CASE t.role WHEN '' THEN 'counted' ELSE t.role END AS role,
       CASE t.outcome WHEN '' THEN 'pending' ELSE t.outcome END AS outcome,
       t.causes, t.graded_by, t.reason,
       CASE t.model WHEN '' THEN r.agent_model ELSE t.model END AS agent_model,
       nullif(t.latency_ns, 0) / 1e6 AS latency_ms, t.tool_calls, t.tokens,
       CASE WHEN t.agent_unpriced = 0 THEN t.agent_usd END AS agent_cost,
       CASE WHEN t.judge_unpriced = 0 THEN t.judge_usd END AS judge_cost,
       CASE WHEN t.agent_unpriced + t.judge_unpriced = 0 THEN t.agent_usd + t.judge_usd END AS cost
FROM runs r JOIN trial_rows t ON t.run = r.seq;

CREATE VIEW verdicts AS
SELECT r.id AS run_id, v.case_id, v.trial, v.criterion, v.outcome = 'pass' AS passed, v.graded_by, v.reason
FROM runs r JOIN verdict_rows v ON v.run = r.seq
WHERE v.outcome IN ('pass', 'fail')
UNION ALL
SELECT r.id, l.case_id, l.trial, l.criterion, l.passed, 'human', l.note
FROM runs r JOIN labels l ON l.run = r.seq;
