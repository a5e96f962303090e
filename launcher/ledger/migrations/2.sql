-- What is read from the client's transcripts.

ALTER TABLE requests ADD COLUMN calls INTEGER;
ALTER TABLE requests ADD COLUMN cause TEXT;

CREATE TABLE transcripts (
    path TEXT NOT NULL,
    reader TEXT NOT NULL,
    position INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    size INTEGER NOT NULL,
    modified REAL NOT NULL,
    PRIMARY KEY (reader, path)
);
