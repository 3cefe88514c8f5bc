-- What `impact sql` shows. Users' queries depend on these, so a column may be added and never taken away.
CREATE TEMPORARY VIEW ids AS
SELECT *, CASE WHEN qualified_name = '' THEN path ELSE path || '::' || qualified_name END AS id FROM store.symbols;

CREATE TABLE memory.symbols AS
SELECT s.id, s.name, s.qualified_name, s.kind, s.path, s.line, s.first_line, s.last_line, p.id AS parent, s.signature,
       s.roles & 1 <> 0 AS is_test, s.roles & 2 <> 0 AS is_test_code, nullif(s.entry_point, '') AS entry_point
FROM ids s LEFT JOIN ids p ON p.key = s.parent ORDER BY s.path, s.line, s.id;

CREATE TABLE memory.edges AS
SELECT s.id AS source, t.id AS target, e.kind, e.path, e.line, e.confidence, e.evidence
FROM store.edges e JOIN ids s ON s.key = e.source JOIN ids t ON t.key = e.target
QUALIFY row_number() OVER (
    PARTITION BY e.path, e.line, e.source, e.target, e.kind ORDER BY e.confidence DESC, e.evidence) = 1
ORDER BY e.path, e.line, t.id, s.id, e.kind;

CREATE TABLE memory.unresolved AS
SELECT s.id AS source, o.name, o.path, o.line, o.is_call
FROM store.unresolved o JOIN ids s ON s.key = o.source WHERE o.name <> '' ORDER BY o.path, o.line, o.byte;

CREATE TABLE memory.files AS
SELECT path, language, size, skipped, nullif(problem, '') AS problem
FROM store.files WHERE NOT starts_with(path, '/') ORDER BY path;

DROP VIEW ids;
