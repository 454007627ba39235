-- +goose Up

-- One entry for each page. Package search describes terms and keys.
CREATE TABLE docmesh_search (
    page_id bigint PRIMARY KEY,
    task_id text COLLATE "C" NOT NULL,
    number  integer NOT NULL,
    terms   text COLLATE "C" NOT NULL,
    keys    integer[] NOT NULL
);
-- Keys do not compress, terms are read too often to, and no query is planned from their statistics.
ALTER TABLE docmesh_search ALTER terms SET STORAGE EXTERNAL, ALTER keys SET STORAGE EXTERNAL,
    ALTER terms SET STATISTICS 0, ALTER keys SET STATISTICS 0;
CREATE INDEX docmesh_search_keys ON docmesh_search USING gin (keys);
CREATE INDEX docmesh_search_task ON docmesh_search (task_id);

-- Pages wait here for the indexer. Whoever stores or removes one only appends a row, which waits for nobody.
CREATE TABLE docmesh_search_queue (
    page_id  bigint NOT NULL,
    removed  boolean NOT NULL,
    task_id  text COLLATE "C" NOT NULL,
    number   integer NOT NULL,
    bytes    integer NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    due_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (page_id, removed)
);

-- +goose StatementBegin
CREATE FUNCTION docmesh_queue_pages() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO docmesh_search_queue (page_id, removed, task_id, number, bytes)
    SELECT id, TG_OP = 'DELETE', task_id, number, CASE TG_OP WHEN 'INSERT' THEN octet_length(text) ELSE 0 END FROM pages;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER docmesh_page_stored AFTER INSERT ON docmesh_page
    REFERENCING NEW TABLE AS pages EXECUTE FUNCTION docmesh_queue_pages();
CREATE TRIGGER docmesh_page_removed AFTER DELETE ON docmesh_page
    REFERENCING OLD TABLE AS pages EXECUTE FUNCTION docmesh_queue_pages();

-- +goose Down

DROP FUNCTION docmesh_queue_pages CASCADE;
DROP TABLE docmesh_search_queue, docmesh_search;
