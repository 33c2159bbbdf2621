-- +goose Up

-- When each event without a time was first posted under an Idempotency-Key. A retry gets the same time.
create table arrivals (
    digest  bytea primary key, -- of the API key's id, the Idempotency-Key, and the event's index and content
    arrived timestamptz not null
);
create index arrivals_by_time on arrivals (arrived);
