-- +goose Up
ALTER TABLE trial_rows ADD COLUMN live_calls     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trial_rows ADD COLUMN replayed_calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trial_rows ADD COLUMN unread_calls   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trial_rows ADD COLUMN saved_usd      REAL NOT NULL DEFAULT 0;

-- The requests and responses of a trial's model calls, compressed, and the
-- hashes of the prompts that are their dictionary.
ALTER TABLE transcripts ADD COLUMN prompts     TEXT;
ALTER TABLE transcripts ADD COLUMN call_bodies BLOB;

-- System prompts and tool definitions, compressed. Each run has its own, so that
-- pruning one run cannot take what another is about to use.
CREATE TABLE prompts (run INTEGER NOT NULL, hash TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (run, hash));

DROP VIEW trials;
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
       CASE WHEN t.agent_unpriced + t.judge_unpriced = 0 THEN t.agent_usd + t.judge_usd END AS cost,
       t.live_calls, t.replayed_calls, t.saved_usd AS saved_cost
FROM runs r JOIN trial_rows t ON t.run = r.seq;
