-- +goose Up
-- A scan's traces are no cases of the suite.
CREATE OR REPLACE VIEW results AS
SELECT DISTINCT ON (r.id, t.case_id)
       r.id AS run_id, r.started_at::timestamptz AS ran_at, r.git_sha, r.agent_model, t.case_id,
       trim_scale(avg((t.outcome = 'pass')::int) OVER (PARTITION BY r.id, t.case_id)) AS passed,
       t.graded_by, t.reason
FROM runs r JOIN trial_rows t ON t.run = r.seq
WHERE r.finished_at <> '' AND r.kind NOT IN ('bisect', 'scan') AND t.role = '' AND t.outcome <> 'skipped'
ORDER BY r.id, t.case_id, CASE t.outcome WHEN 'fail' THEN 0 WHEN 'pass' THEN 2 ELSE 1 END, t.trial;
