-- The pass rate of the last ten runs: sqlite3 -header -column evals/results.db < evals/passrate.sql
SELECT run_id, git_sha, agent_model, count(*) AS cases, round(100.0 * sum(passed) / count(*), 1) AS pass_pct
FROM results GROUP BY run_id ORDER BY ran_at DESC LIMIT 10;
