-- Each prompt opens a budget, as it does for a session that the launcher runs.
WITH
own AS MATERIALIZED (
    SELECT time, calls, cause, sum(cause IS 'prompt') OVER (ORDER BY time, rowid) AS budget
    FROM requests
    WHERE session = :session
),
by_budget AS (SELECT budget, sum(calls) AS calls FROM own GROUP BY budget)
UPDATE sessions SET
    (calls, wakeups, ended) = (SELECT total(calls), total(cause IS 'wakeup'), max(time) FROM own),
    (budgets, peak_calls) = (SELECT count(*), coalesce(max(calls), 0) FROM by_budget),
    budget_calls = coalesce((SELECT calls FROM by_budget ORDER BY budget DESC), 0),
    model = (SELECT model FROM requests WHERE session = :session AND cause IS NOT 'side' ORDER BY time DESC)
WHERE id = :session AND source = 'import'
