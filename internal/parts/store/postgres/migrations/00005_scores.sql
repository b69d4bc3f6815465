-- +goose Up
ALTER TABLE trial_rows
    ADD COLUMN scores   TEXT NOT NULL DEFAULT '[]',
    ADD COLUMN unscored TEXT NOT NULL DEFAULT '[]';

-- +goose StatementBegin
DO $$ BEGIN
    CREATE VIEW scores AS
    SELECT r.id AS run_id, r.started_at::timestamptz AS ran_at, r.git_sha, r.agent, t.case_id, t.trial,
           CASE t.role WHEN '' THEN 'counted' ELSE t.role END AS role,
           s.name, s.value, s.expected,
           CASE WHEN s.expected IS NOT NULL THEN coalesce(s.given, '') END AS predicted, s.reason
    FROM runs r JOIN trial_rows t ON t.run = r.seq,
         json_to_recordset(t.scores::json) AS s(name text, value numeric, expected text, given text, reason text)
    UNION ALL
    SELECT r.id, r.started_at::timestamptz, r.git_sha, r.agent, t.case_id, t.trial,
           CASE t.role WHEN '' THEN 'counted' ELSE t.role END, s.name, NULL, NULL, NULL, t.reason
    FROM runs r JOIN trial_rows t ON t.run = r.seq, json_array_elements_text(t.unscored::json) AS s(name);
EXCEPTION WHEN duplicate_table THEN NULL;
END $$;
-- +goose StatementEnd

-- Only the start of each line is read as JSON, since a case's text may hold a NUL, which PostgreSQL refuses.
CREATE VIEW case_tags AS
SELECT DISTINCT r.id AS run_id, (c.head[1]::json #>> '{}') COLLATE "C" AS case_id, t.tag COLLATE "C" AS tag
FROM runs r JOIN blobs b ON b.hash = substring(r.detail FROM '"suite":"([0-9a-f]+)"'),
     unnest(string_to_array(convert_from(b.body, 'UTF8'), chr(10))) AS line,
     regexp_match(line, '^\{"id":("(?:[^"\\]|\\.)*"),"tags":(\[(?:"(?:[^"\\]|\\.)*",?)*\])') AS c(head),
     json_array_elements_text(replace(c.head[2], '\u0000', '\ufffd')::json) AS t(tag);

CREATE VIEW check_rates AS
SELECT run_id, name, count(*) AS cases, sum(trials) AS trials, sum(passed) AS passed, sum(failed) AS failed,
       trim_scale(avg(1.0 * passed / trials)) AS pass_rate
FROM (
    SELECT run_id, name, count(*) AS trials, sum((worst = 2)::int) AS passed, sum((worst = 0)::int) AS failed
    FROM (
        SELECT r.id AS run_id, v.case_id, v.trial,
               CASE WHEN v.criterion LIKE 'score:%' OR v.criterion LIKE 'go:%' THEN v.criterion
                    ELSE split_part(v.criterion, ':', 1) END AS name,
               min(CASE v.outcome WHEN 'fail' THEN 0 WHEN 'pass' THEN 2 ELSE 1 END) AS worst
        FROM runs r JOIN verdict_rows v ON v.run = r.seq JOIN trial_rows t USING (run, case_id, trial)
        WHERE t.role = '' AND (v.judgement IS NULL OR v.judgement NOT LIKE '%"replaced":true%')
        GROUP BY 1, 2, 3, 4
    ) of_trials
    GROUP BY run_id, name, case_id
) of_cases
GROUP BY run_id, name
HAVING sum(passed + failed) > 0;
