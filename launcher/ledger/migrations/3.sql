-- What DONE proves: every run of a check, and what the runs showed of each unit.

ALTER TABLE units ADD COLUMN title TEXT;
ALTER TABLE units ADD COLUMN tests TEXT NOT NULL DEFAULT '[]';
ALTER TABLE units ADD COLUMN tests_commit TEXT;
ALTER TABLE units ADD COLUMN refactor INTEGER NOT NULL DEFAULT 0;
ALTER TABLE units ADD COLUMN proof TEXT NOT NULL DEFAULT '';
ALTER TABLE units ADD COLUMN doubt TEXT;
ALTER TABLE units ADD COLUMN changed_tests TEXT NOT NULL DEFAULT '';
ALTER TABLE units ADD COLUMN dropped TEXT NOT NULL DEFAULT '[]';
ALTER TABLE units ADD COLUMN questioned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE units ADD COLUMN comments TEXT NOT NULL DEFAULT '[]';
ALTER TABLE units ADD COLUMN kept_steps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE units ADD COLUMN judge_only INTEGER NOT NULL DEFAULT 0;
ALTER TABLE units ADD COLUMN conflict TEXT;

-- A unit that was stopped while it reworked accepted work keeps that work.
UPDATE units SET kept_steps = (
    SELECT count(*) FROM batches b, json_each(b.merges) step
    WHERE b.id = units.batch AND json_extract(step.value, '$[0]') = units.id
)
WHERE repairs = 0 AND status IN ('WAITING', 'RUNNING', 'CHECKING', 'PARTIAL');

-- Its files may hold conflict markers. Which files conflicted was not stored.
UPDATE units SET conflict = json_object('base', start, 'own', saved, 'paths', json_array())
WHERE conflicts > 0 AND saved IS NOT NULL;

CREATE TEMP TABLE earlier_checks AS SELECT * FROM checks ORDER BY rowid;
DROP TABLE checks;
CREATE TABLE checks (
    batch TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    command TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    run INTEGER NOT NULL DEFAULT 0,
    tests INTEGER,
    skipped INTEGER,
    confirmed INTEGER NOT NULL DEFAULT 0,
    output TEXT NOT NULL,
    PRIMARY KEY (batch, command, commit_id, run)
);
INSERT INTO checks (batch, commit_id, command, exit_code, started, ended, output)
SELECT batch, commit_id, command, exit_code, started, ended, output FROM earlier_checks;
DROP TABLE earlier_checks;
