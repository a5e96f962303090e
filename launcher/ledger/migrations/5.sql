ALTER TABLE sessions ADD COLUMN machine TEXT;
