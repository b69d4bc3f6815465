-- +goose Up
ALTER TABLE trial_rows
    ADD COLUMN live_calls     BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN replayed_calls BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN unread_calls   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN saved_usd      DOUBLE PRECISION NOT NULL DEFAULT 0;

ALTER TABLE transcripts ADD COLUMN prompts TEXT COLLATE "C", ADD COLUMN call_bodies BYTEA;

CREATE TABLE prompts (run BIGINT NOT NULL, hash TEXT COLLATE "C" NOT NULL, body BYTEA NOT NULL, PRIMARY KEY (run, hash));

-- Replacing a view keeps its grants, and the views that are built on it.
CREATE OR REPLACE VIEW trials AS
SELECT r.id AS run_id, r.started_at::timestamptz AS ran_at, r.git_sha, r.git_dirty, r.agent, r.label AS run_label,
       (r.finished_at <> '')::int AS run_finished, t.case_id, t.trial,
       CASE t.role WHEN '' THEN 'counted' ELSE t.role END AS role,
       CASE t.outcome WHEN '' THEN 'pending' ELSE t.outcome END AS outcome,
       t.causes, t.graded_by, t.reason,
       CASE t.model WHEN '' THEN r.agent_model ELSE t.model END AS agent_model,
       trim_scale(nullif(t.latency_ns, 0) / 1e6) AS latency_ms, t.tool_calls, t.tokens,
       CASE WHEN t.agent_unpriced = 0 THEN t.agent_usd::numeric END AS agent_cost,
       CASE WHEN t.judge_unpriced = 0 THEN t.judge_usd::numeric END AS judge_cost,
       CASE WHEN t.agent_unpriced + t.judge_unpriced = 0 THEN (t.agent_usd + t.judge_usd)::numeric END AS cost,
       t.live_calls, t.replayed_calls, t.saved_usd::numeric AS saved_cost
FROM runs r JOIN trial_rows t ON t.run = r.seq;
