-- +goose Up

-- fair is the fairness key, or 0 for work that is alone under its key. Earlier work takes turns by run.
ALTER TABLE work ADD COLUMN fair bigint NOT NULL DEFAULT 0;
DROP INDEX work_ready;
UPDATE work SET fair = run WHERE n > 0 AND run IN (SELECT run FROM work WHERE n > 0 GROUP BY run HAVING count(*) > 1);
CREATE INDEX work_ready ON work (queue, lane, fair, priority DESC, since, run, n) WHERE state = 1;

-- The place in the round of a key that may have ready work. Node and seq only make a row unique.
CREATE TABLE turns (
    fair     bigint NOT NULL,
    queue    text COLLATE "C" NOT NULL,
    node     bigint NOT NULL,
    seq      bigint NOT NULL,
    lane     text COLLATE "C" NOT NULL,
    priority bigint NOT NULL,
    at       bigint NOT NULL,
    run      bigint NOT NULL,
    PRIMARY KEY (fair, queue, node, seq)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 500,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, vacuum_index_cleanup = on);
CREATE INDEX turns_in_order ON turns (queue, lane, priority DESC, at, run, seq) WHERE at >= 0;
INSERT INTO turns (fair, queue, node, seq, lane, priority, at, run)
SELECT fair, queue, 0, min(n), lane, priority, min(since), fair FROM work WHERE state = 1 AND fair <> 0 GROUP BY queue, lane, fair, priority;

-- A run's first attempts outside any loop are found by the primary key.
DROP INDEX tasks_by_ref;
CREATE INDEX tasks_by_ref ON tasks ((run + 0), ref, pass, (n + 0)) WHERE n + 0 > 8 OR pass <> '';

-- The inbox of approvals. Its expressions keep every other query away from it.
CREATE INDEX tasks_human ON tasks ((start_time + 0), run, n, workflow) WHERE ending = '' AND type || '' = 'HUMAN';
