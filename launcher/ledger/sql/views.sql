-- Made anew after every migration. Plain SQL throughout, so that any SQLite program can read them.

CREATE VIEW limits AS
SELECT
    version,
    coalesce(json_extract(limits, '$.manager_at'), 3) AS manager_at,
    coalesce(json_extract(limits, '$.manager_calls'), 120) AS manager_calls,
    coalesce(json_extract(limits, '$.solo_calls'), 100) AS solo_calls,
    coalesce(json_extract(limits, '$.worker_calls'), 200) AS worker_calls
FROM (SELECT version, limits FROM protocols UNION ALL SELECT NULL, '{}');

CREATE VIEW orders AS
SELECT s.id AS session, b.id AS batch, b.started, coalesce(b.first_ended, b.ended, s.ended) AS ended
FROM batches b JOIN sessions s ON s.id = b.dispatcher
WHERE s.tier = 'coordinator'
UNION ALL
-- A subagent that was given a second prompt had answered its order before that.
SELECT s.id, NULL, subagent.started, iif(subagent.budgets = 1, subagent.ended, (
    SELECT max(time) FROM requests WHERE session = subagent.id AND time < coalesce(
        (SELECT time FROM requests WHERE session = subagent.id AND cause = 'prompt' ORDER BY time LIMIT 1, 1),
        subagent.ended + 1
    )
))
FROM sessions s JOIN sessions subagent ON subagent.parent = s.id
WHERE s.tier = 'coordinator' AND subagent.source = 'import';

CREATE VIEW violations AS
WITH
judged AS NOT MATERIALIZED (
    SELECT s.*, manager_at, solo_calls,
        CASE tier WHEN 'manager' THEN manager_calls WHEN 'worker' THEN worker_calls END AS allowed_calls
    FROM sessions s
    CROSS JOIN version_limits l
        ON l.version IS (SELECT version FROM protocols WHERE version = s.protocol_version)
),
version_limits AS MATERIALIZED (SELECT * FROM limits),
fan_outs AS (
    SELECT session, max(open) AS open, time
    FROM (
        SELECT session, time, sum(step) OVER (PARTITION BY session ORDER BY time, step) AS open
        FROM (
            SELECT session, started AS time, 1 AS step FROM orders
            UNION ALL
            SELECT session, ended, -1 FROM orders WHERE ended IS NOT NULL
        )
    )
    GROUP BY session
)
SELECT
    'solo_manager' AS rule, id AS session, role, batch, unit, protocol_version, started AS time,
    printf('%d calls and no worker; the limit is %d', calls, solo_calls) AS detail
FROM judged
WHERE tier = 'manager' AND workers = 0 AND calls > solo_calls
    AND id NOT IN (SELECT inspector FROM batches WHERE inspector IS NOT NULL)
UNION ALL
SELECT 'over_budget', id, role, batch, unit, protocol_version, started,
    printf('%d calls on a budget of %d', peak_calls, allowed_calls)
FROM judged
WHERE peak_calls > allowed_calls
UNION ALL
SELECT 'pin_mismatch', id, role, batch, unit, protocol_version, started,
    printf('pinned to %s, %s; ran %s, %s', pinned_model, coalesce(pinned_effort, 'any effort'),
        coalesce(stray_model, model, 'an unknown model'), coalesce(stray_effort, effort, 'no effort'))
FROM sessions
WHERE stray_model IS NOT NULL OR stray_effort IS NOT NULL
UNION ALL
SELECT
    iif(verdict = 'out_of_scope', 'out_of_scope', 'false_done'),
    a.session, a.role, a.batch, a.unit, s.protocol_version, a.started,
    iif(verdict = 'out_of_scope',
        printf('attempt %d: %s', number, reason),
        printf('attempt %d claimed success; `%s` exited with %s', number, check_command, exit_code))
FROM attempts a LEFT JOIN sessions s ON s.id = a.session
WHERE verdict = 'out_of_scope' OR exit_code != 0 AND claimed_success
UNION ALL
SELECT 'split_fan_out', id, role, NULL, NULL, protocol_version, time,
    printf('%d separate orders open at once; %d or more belong in one', open, manager_at)
FROM fan_outs CROSS JOIN judged ON id = session
WHERE open >= manager_at;

CREATE VIEW cost_by_role AS
SELECT
    role, count(*) AS sessions, sum(calls) AS calls,
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
    sum(cache_read_tokens) AS cache_read_tokens,
    sum(cache_write_5m_tokens + cache_write_1h_tokens) AS cache_write_tokens,
    round(sum(known_usd), 10) AS known_usd,
    iif(sum(unpriced_requests), NULL, round(sum(known_usd), 10)) AS cost_usd
FROM sessions
GROUP BY role;

CREATE VIEW cost_by_protocol AS
SELECT
    protocol_version, count(*) AS sessions, min(started) AS first_used, max(started) AS last_used,
    round(sum(known_usd), 10) AS known_usd,
    iif(sum(unpriced_requests), NULL, round(sum(known_usd), 10)) AS cost_usd
FROM sessions
GROUP BY protocol_version;

-- A unit's first attempt that was judged. A stop or a conflict says nothing of the role; nor does work
-- that was accepted with no check.
CREATE VIEW first_try AS
SELECT role, count(*) AS units, sum(passed) AS passed, avg(passed) AS pass_rate
FROM (
    SELECT role, verdict, exit_code, verdict = 'accepted' AND exit_code = 0 AS passed, min(number)
    FROM attempts
    WHERE verdict NOT IN ('stopped', 'conflict')
    GROUP BY batch, unit
)
WHERE verdict != 'accepted' OR exit_code IS NOT NULL
GROUP BY role;

CREATE VIEW wakeups AS
WITH
ordered AS MATERIALIZED (
    SELECT dispatcher, count(a.ended) AS reports, min(a.started) AS started
    FROM batches b CROSS JOIN attempts a ON a.batch = b.id
    WHERE dispatcher IS NOT NULL
    GROUP BY b.id
),
dispatched AS MATERIALIZED (
    SELECT dispatcher, reports, (
        SELECT rowid FROM requests
        WHERE session = dispatcher AND time <= started AND cause IS NOT 'side'
        ORDER BY time DESC
    ) AS request
    FROM ordered
),
dispatchers AS (
    SELECT
        dispatcher, count(*) AS batches, sum(reports) AS reports, max(r.model) AS model,
        sum(reports * (input_tokens + output_tokens + cache_read_tokens
            + cache_write_5m_tokens + cache_write_1h_tokens)) / sum(iif(request, reports, 0)) AS context_tokens
    FROM dispatched LEFT JOIN requests r ON r.rowid = request
    GROUP BY dispatcher
)
SELECT
    s.id AS session, s.role, coalesce(d.model, s.model) AS model, s.wakeups AS happened,
    coalesce(max(reports - max(s.wakeups, batches), 0), 0) AS absorbed, context_tokens
FROM sessions s LEFT JOIN dispatchers d ON d.dispatcher = s.id
WHERE s.wakeups OR reports;
