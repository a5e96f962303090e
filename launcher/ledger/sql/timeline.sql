-- Everything that ran for one top-level batch. An inner batch's id is its outer one's, a plus sign and a unit.
WITH family AS MATERIALIZED (
    SELECT *, iif(parent IS NULL, '', coalesce((SELECT unit FROM sessions WHERE id = dispatcher), '') || ' › ') AS prefix
    FROM batches
    WHERE id = :batch OR id > :batch || '+' AND id < :batch || ','
)
SELECT s.tier, 'lead' AS lane, s.role, 'waiting' AS result, '' AS detail, b.started, b.ended
FROM family b CROSS JOIN sessions s ON s.id = b.dispatcher
WHERE b.parent IS NULL
UNION ALL
SELECT
    coalesce(s.tier, 'worker'), prefix || a.unit, a.role, coalesce(a.verdict, 'running'),
    substr(a.reason, 1, 300), a.started, a.ended
FROM family b CROSS JOIN attempts a ON a.batch = b.id LEFT JOIN sessions s ON s.id = a.session
UNION ALL
SELECT s.tier, prefix || 'inspection', s.role, 'inspected', coalesce(substr(b.note, 1, 300), ''), s.started, s.ended
FROM family b CROSS JOIN sessions s ON s.id = b.inspector
UNION ALL
SELECT
    'check', prefix || substr(command, 1, 100), 'check', iif(exit_code, 'check_failed', 'passed'),
    'on ' || substr(commit_id, 1, 10), c.started, c.ended
FROM family b CROSS JOIN checks c ON c.batch = b.id
ORDER BY 6
