INSERT INTO sessions (id, role, tier, source, interactive, parent, effort, started)
VALUES (:id, :role, :tier, 'import', :interactive, :parent, :effort, :started)
ON CONFLICT (id) DO NOTHING
