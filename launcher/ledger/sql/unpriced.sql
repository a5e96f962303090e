SELECT id, model, input_tokens, output_tokens, cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens
FROM requests
WHERE session = :session AND cost_usd IS NULL
