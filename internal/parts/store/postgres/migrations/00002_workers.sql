-- +goose Up
-- What distributed runs keep beside River's jobs. No result lives here.

-- A run that a coordinator offers to workers. The id also names its queue.
CREATE TABLE offers (
    id       TEXT PRIMARY KEY,
    run_id   TEXT NOT NULL,
    made     TIMESTAMPTZ NOT NULL DEFAULT now(),
    seen     TIMESTAMPTZ NOT NULL DEFAULT now(),
    -- Trials are waiting or under way.
    open     BOOLEAN NOT NULL DEFAULT false,
    -- Why no more trials may start.
    halt     TEXT,
    -- The dollars that are left, those set aside by each call in flight, and
    -- the cost of the agent's dearest reply.
    budget   DOUBLE PRECISION,
    reserved JSONB NOT NULL DEFAULT '{}',
    dearest  DOUBLE PRECISION
);

CREATE TABLE workers (
    id       TEXT PRIMARY KEY,
    seen     TIMESTAMPTZ NOT NULL,
    -- The offer that it has taken, how many trials it does at once, and which.
    offer    TEXT NOT NULL,
    slots    INTEGER NOT NULL,
    jobs     BIGINT[] NOT NULL,
    -- Its reasons, by offer.
    refusals JSONB NOT NULL
);

-- When an endpoint may next be called, by its rpm and by its Retry-After.
CREATE TABLE paces (
    endpoint TEXT PRIMARY KEY,
    due      TIMESTAMPTZ NOT NULL,
    paused   TIMESTAMPTZ NOT NULL
);
