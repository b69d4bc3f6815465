-- +goose Up
-- JSON lists: the trial's scores, and the names of those that it lacks.
ALTER TABLE trial_rows ADD COLUMN scores   TEXT NOT NULL DEFAULT '[]';
ALTER TABLE trial_rows ADD COLUMN unscored TEXT NOT NULL DEFAULT '[]';

-- A table or view of the user's own keeps its name.
CREATE VIEW IF NOT EXISTS scores AS
SELECT r.id AS run_id, r.started_at AS ran_at, r.git_sha, r.agent, t.case_id, t.trial,
       CASE t.role WHEN '' THEN 'counted' ELSE t.role END AS role,
       s.value ->> 'name' AS name, CAST(s.value ->> 'value' AS REAL) AS value,
       s.value ->> 'expected' AS expected,
       CASE WHEN s.value ->> 'expected' IS NOT NULL THEN coalesce(s.value ->> 'given', '') END AS predicted,
       s.value ->> 'reason' AS reason
FROM runs r JOIN trial_rows t ON t.run = r.seq, json_each(t.scores) s
UNION ALL
SELECT r.id, r.started_at, r.git_sha, r.agent, t.case_id, t.trial,
       CASE t.role WHEN '' THEN 'counted' ELSE t.role END, s.value, NULL, NULL, NULL, t.reason
FROM runs r JOIN trial_rows t ON t.run = r.seq, json_each(t.unscored) s;

-- Tags are read off the stored suite, which is a line of JSON for each case after
-- one for the defaults. DISTINCT also keeps a join from reading it again for each row.
CREATE VIEW case_tags AS
SELECT DISTINCT r.id AS run_id, c.value ->> 'id' AS case_id, tag.value AS tag
FROM runs r CROSS JOIN blobs b ON b.hash = r.detail ->> 'suite'
CROSS JOIN json_each(CASE WHEN json_valid('[' || replace(CAST(b.body AS TEXT), char(10), ',') || 'null]')
                          THEN '[' || replace(CAST(b.body AS TEXT), char(10), ',') || 'null]' END) c
CROSS JOIN json_each(c.value, '$.tags') tag;

-- A check is named by its key, but a score and a check in Go by their own names.
-- A check's worst verdict speaks for it in a trial: 0 is a failure, 1 an error and 2 a pass.
CREATE VIEW check_rates AS
SELECT run_id, name, count(*) AS cases, sum(trials) AS trials, sum(passed) AS passed, sum(failed) AS failed,
       avg(1.0 * passed / trials) AS pass_rate
FROM (
    SELECT run_id, name, count(*) AS trials, sum(worst = 2) AS passed, sum(worst = 0) AS failed
    FROM (
        SELECT r.id AS run_id, v.case_id, v.trial,
               CASE WHEN v.criterion GLOB 'score:*' OR v.criterion GLOB 'go:*' THEN v.criterion
                    ELSE substr(v.criterion, 1, instr(v.criterion || ':', ':') - 1) END AS name,
               min(CASE v.outcome WHEN 'fail' THEN 0 WHEN 'pass' THEN 2 ELSE 1 END) AS worst
        FROM runs r JOIN verdict_rows v ON v.run = r.seq JOIN trial_rows t USING (run, case_id, trial)
        WHERE t.role = '' AND (v.judgement IS NULL OR v.judgement NOT LIKE '%"replaced":true%')
        GROUP BY 1, 2, 3, 4
    )
    GROUP BY run_id, name, case_id
)
GROUP BY run_id, name
HAVING sum(passed + failed) > 0;
