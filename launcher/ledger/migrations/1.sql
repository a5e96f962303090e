-- What the launcher records. Times are seconds since 1970; lists and limits are JSON.

CREATE TABLE protocols (
    version TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    limits TEXT NOT NULL
);

CREATE TABLE sessions (
    id TEXT NOT NULL PRIMARY KEY,
    role TEXT NOT NULL,
    tier TEXT NOT NULL,
    source TEXT NOT NULL,
    interactive INTEGER NOT NULL DEFAULT 0,
    parent TEXT,
    batch TEXT,
    unit TEXT,
    protocol_version TEXT,
    pinned_model TEXT,
    pinned_effort TEXT,
    model TEXT,
    effort TEXT,
    calls INTEGER NOT NULL DEFAULT 0,
    budget_calls INTEGER NOT NULL DEFAULT 0,
    peak_calls INTEGER NOT NULL DEFAULT 0,
    budgets INTEGER NOT NULL DEFAULT 1,
    wakeups INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,
    started REAL NOT NULL,
    ended REAL,
    -- The ledger keeps the rest itself, so that no report has to add up every request.
    stray_model TEXT,
    stray_effort TEXT,
    workers INTEGER NOT NULL DEFAULT 0,
    requests INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cache_read_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_5m_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_1h_tokens INTEGER NOT NULL DEFAULT 0,
    unpriced_requests INTEGER NOT NULL DEFAULT 0,
    known_usd REAL NOT NULL DEFAULT 0,
    cost_usd REAL
);
CREATE INDEX sessions_by_batch ON sessions (batch, unit);
CREATE INDEX sessions_by_parent ON sessions (parent);

CREATE TABLE batches (
    id TEXT NOT NULL PRIMARY KEY,
    checkout TEXT NOT NULL,
    base TEXT NOT NULL,
    tip TEXT NOT NULL,
    protocol_version TEXT NOT NULL,
    head TEXT,
    branch TEXT,
    parent TEXT,
    dispatcher TEXT,
    under_manager INTEGER NOT NULL,
    check_command TEXT,
    max_usd REAL,
    cap_usd REAL,
    merges TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    inspector TEXT,
    note TEXT,
    landed TEXT,
    started REAL NOT NULL,
    ended REAL,
    -- Kept by the ledger.
    first_ended REAL
);
CREATE INDEX batches_by_parent ON batches (parent, started);
CREATE INDEX batches_by_dispatcher ON batches (dispatcher);

CREATE TABLE units (
    batch TEXT NOT NULL,
    id TEXT NOT NULL,
    role TEXT NOT NULL,
    task TEXT NOT NULL,
    check_command TEXT,
    paths TEXT,
    after TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    report TEXT NOT NULL,
    notes TEXT NOT NULL,
    commit_id TEXT,
    attempts INTEGER NOT NULL,
    send_backs INTEGER NOT NULL,
    conflicts INTEGER NOT NULL,
    repairs INTEGER NOT NULL,
    redone INTEGER NOT NULL,
    session TEXT,
    inner_batch TEXT,
    worktree TEXT,
    start TEXT,
    saved TEXT,
    feedback TEXT NOT NULL,
    started REAL,
    ended REAL,
    PRIMARY KEY (batch, id)
);

-- Long text comes last in a row, where SQLite need not read past it.
CREATE TABLE attempts (
    batch TEXT NOT NULL,
    unit TEXT NOT NULL,
    number INTEGER NOT NULL,
    role TEXT NOT NULL,
    session TEXT NOT NULL,
    start TEXT NOT NULL,
    commit_id TEXT,
    claimed_success INTEGER NOT NULL,
    verdict TEXT,
    exit_code INTEGER,
    started REAL NOT NULL,
    ended REAL,
    reason TEXT NOT NULL,
    check_command TEXT,
    report TEXT,
    output TEXT,
    PRIMARY KEY (batch, unit, number)
);

CREATE TABLE checks (
    batch TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    command TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (batch, commit_id, command)
);

CREATE TABLE requests (
    id TEXT NOT NULL PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id),
    time REAL NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_5m_tokens INTEGER NOT NULL,
    cache_write_1h_tokens INTEGER NOT NULL,
    cost_usd REAL
);
CREATE INDEX requests_by_session ON requests (session, time);
