-- +goose Up
-- A scan's traces are no cases of the suite.
DROP VIEW results;
CREATE VIEW results AS
SELECT run_id, ran_at, git_sha, agent_model, case_id, passed, graded_by, reason
FROM (
    SELECT r.id AS run_id, r.started_at AS ran_at, r.git_sha, r.agent_model, t.case_id,
           CASE sum(t.outcome = 'pass') WHEN 0 THEN 0 WHEN count(*) THEN 1 ELSE avg(t.outcome = 'pass') END AS passed,
           t.graded_by, t.reason,
           min(CASE t.outcome WHEN 'fail' THEN 0 WHEN 'pass' THEN 2 ELSE 1 END * 10000000 + t.trial)
    FROM runs r JOIN trial_rows t ON t.run = r.seq
    WHERE r.finished_at <> '' AND r.kind NOT IN ('adopted', 'bisect', 'scan') AND t.role = '' AND t.outcome <> 'skipped'
    GROUP BY r.id, t.case_id
)
UNION ALL
SELECT run_id, ran_at, git_sha, agent_model, case_id, passed, graded_by, reason FROM adopted_results;
