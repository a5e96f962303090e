-- Seeing, steering and shipping a batch.

CREATE TABLE activity (
    batch TEXT NOT NULL,
    unit TEXT,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX activity_by_unit ON activity (batch, unit);

CREATE TABLE commands (
    id TEXT NOT NULL PRIMARY KEY,
    batch TEXT NOT NULL,
    action TEXT NOT NULL,
    unit TEXT,
    text TEXT,
    time REAL NOT NULL,
    refused INTEGER NOT NULL,
    answer TEXT
);
CREATE INDEX commands_by_batch ON commands (batch, answer);

CREATE TABLE landings (
    batch TEXT NOT NULL,
    number INTEGER NOT NULL,
    commit_id TEXT NOT NULL,
    landed_before TEXT,
    branch TEXT,
    head_before TEXT,
    head_after TEXT,
    files_after TEXT,
    undone INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (batch, number)
);
