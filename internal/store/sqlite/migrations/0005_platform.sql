-- +goose Up

-- fair is the fairness key, or 0 for work that is alone under its key. Earlier work takes turns by run.
ALTER TABLE work ADD COLUMN fair INTEGER NOT NULL DEFAULT 0;
DROP INDEX work_ready;
UPDATE work SET fair = run WHERE n > 0 AND run IN (SELECT run FROM work WHERE n > 0 GROUP BY run HAVING count(*) > 1);
CREATE INDEX work_ready ON work (queue, lane, fair, priority DESC, since, run, n) WHERE state = 1;

-- The place in the round of a key that may have ready work. Node and seq only make a row unique.
CREATE TABLE turns (
    fair     INTEGER NOT NULL,
    queue    TEXT NOT NULL,
    node     INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    lane     TEXT NOT NULL,
    priority INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    run      INTEGER NOT NULL,
    PRIMARY KEY (fair, queue, node, seq)
) WITHOUT ROWID;
CREATE INDEX turns_in_order ON turns (queue, lane, priority DESC, at, run, seq) WHERE at >= 0;
INSERT INTO turns (fair, queue, node, seq, lane, priority, at, run)
SELECT fair, queue, 0, min(n), lane, priority, min(since), fair FROM work WHERE state = 1 AND fair <> 0 GROUP BY queue, lane, fair, priority;

-- A run's first attempts outside any loop are found by the primary key.
DROP INDEX tasks_by_ref;
CREATE INDEX tasks_by_ref ON tasks (run + 0, ref, pass, n + 0) WHERE n + 0 > 8 OR pass <> '';

-- The inbox of approvals. Its expressions keep every other query away from it.
CREATE INDEX tasks_human ON tasks (start_time + 0, run, n, workflow) WHERE ending = '' AND type || '' = 'HUMAN';
