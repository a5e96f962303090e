-- A request belongs to the session that had it first. Later reports from that session replace its counts.
INSERT INTO requests (
    id, session, time, model, input_tokens, output_tokens,
    cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cost_usd, calls, cause
)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET
    model = excluded.model,
    input_tokens = excluded.input_tokens,
    output_tokens = excluded.output_tokens,
    cache_read_tokens = excluded.cache_read_tokens,
    cache_write_5m_tokens = excluded.cache_write_5m_tokens,
    cache_write_1h_tokens = excluded.cache_write_1h_tokens,
    cost_usd = excluded.cost_usd,
    calls = max(calls, excluded.calls)
WHERE session = excluded.session
    -- A transcript can repeat part of an old message, or all of it with its counts zeroed.
    AND (excluded.calls IS NULL OR excluded.output_tokens >= output_tokens)
