-- Made anew after every migration.

CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN
    UPDATE sessions SET workers = workers + 1 WHERE id = new.parent AND new.tier = 'worker';
    UPDATE sessions SET
        cost_usd = 0,
        workers = (SELECT count(*) FROM sessions WHERE parent = new.id AND tier = 'worker')
    WHERE id = new.id;
END;

CREATE TRIGGER session_moved AFTER UPDATE OF parent, tier ON sessions
WHEN old.parent IS NOT new.parent OR old.tier != new.tier BEGIN
    UPDATE sessions SET workers = workers - 1 WHERE id = old.parent AND old.tier = 'worker';
    UPDATE sessions SET workers = workers + 1 WHERE id = new.parent AND new.tier = 'worker';
END;

CREATE TRIGGER request_added AFTER INSERT ON requests BEGIN
    UPDATE sessions SET
        requests = requests + 1,
        input_tokens = input_tokens + new.input_tokens,
        output_tokens = output_tokens + new.output_tokens,
        cache_read_tokens = cache_read_tokens + new.cache_read_tokens,
        cache_write_5m_tokens = cache_write_5m_tokens + new.cache_write_5m_tokens,
        cache_write_1h_tokens = cache_write_1h_tokens + new.cache_write_1h_tokens,
        unpriced_requests = unpriced_requests + (new.cost_usd IS NULL),
        known_usd = round(known_usd + coalesce(new.cost_usd, 0), 10),
        cost_usd = round(cost_usd + new.cost_usd, 10)
    WHERE id = new.session;
END;

-- A request is reported again with its final counts, or passes from an imported session to a lead.
CREATE TRIGGER request_changed AFTER UPDATE ON requests BEGIN
    UPDATE sessions SET
        requests = requests - 1,
        input_tokens = input_tokens - old.input_tokens,
        output_tokens = output_tokens - old.output_tokens,
        cache_read_tokens = cache_read_tokens - old.cache_read_tokens,
        cache_write_5m_tokens = cache_write_5m_tokens - old.cache_write_5m_tokens,
        cache_write_1h_tokens = cache_write_1h_tokens - old.cache_write_1h_tokens,
        unpriced_requests = unpriced_requests - (old.cost_usd IS NULL),
        known_usd = round(known_usd - coalesce(old.cost_usd, 0), 10)
    WHERE id = old.session;
    UPDATE sessions SET
        requests = requests + 1,
        input_tokens = input_tokens + new.input_tokens,
        output_tokens = output_tokens + new.output_tokens,
        cache_read_tokens = cache_read_tokens + new.cache_read_tokens,
        cache_write_5m_tokens = cache_write_5m_tokens + new.cache_write_5m_tokens,
        cache_write_1h_tokens = cache_write_1h_tokens + new.cache_write_1h_tokens,
        unpriced_requests = unpriced_requests + (new.cost_usd IS NULL),
        known_usd = round(known_usd + coalesce(new.cost_usd, 0), 10)
    WHERE id = new.session;
    UPDATE sessions SET cost_usd = iif(unpriced_requests, NULL, known_usd) WHERE id IN (old.session, new.session);
END;

-- A send-back or a resume opens a batch again; the order was answered when it first ended.
CREATE TRIGGER batch_ended AFTER UPDATE OF ended ON batches WHEN new.first_ended IS NULL BEGIN
    UPDATE batches SET first_ended = coalesce(old.ended, new.ended) WHERE id = new.id;
END;
