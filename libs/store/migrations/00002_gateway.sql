-- +goose Up

-- The objects that the gateway wrote. No other object is ever removed from the bucket.
CREATE TABLE docmesh_upload (
    storage_key text COLLATE "C" PRIMARY KEY,
    task_id     text COLLATE "C" NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX docmesh_upload_task ON docmesh_upload (task_id);

CREATE TABLE docmesh_token (
    -- The SHA-256 of the secret.
    hash       bytea PRIMARY KEY,
    name       text NOT NULL,
    scopes     text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz
);
CREATE UNIQUE INDEX docmesh_token_name ON docmesh_token (name) WHERE revoked_at IS NULL;

-- What operators asked for. It outlives the timelines of deleted tasks.
CREATE TABLE docmesh_action (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    token   text NOT NULL,
    method  text NOT NULL,
    request text NOT NULL,
    outcome text NOT NULL DEFAULT ''
);

-- +goose Down

DROP TABLE docmesh_action, docmesh_token, docmesh_upload;
