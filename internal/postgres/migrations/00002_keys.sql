-- +goose Up

-- A secret is 130 random bits, so a fast hash is enough to keep it.
create table api_keys (
    id         text primary key,
    name       text  not null,
    scope      text  not null check (scope in ('read', 'ingest', 'admin')),
    hash       bytea not null unique, -- SHA-256 of the secret
    rate_limit text,                  -- null: the server's limit for keys
    created_at timestamptz not null default now(),
    expires_at timestamptz,
    revoked_at timestamptz
);

-- Replicas watch this row, and drop what they remember of keys when it changes.
-- As a time in microseconds, a version is not given out again after a restore.
create table api_keys_head (
    only_row boolean primary key default true check (only_row),
    version  bigint not null
);
insert into api_keys_head (version) values (extract(epoch from clock_timestamp()) * 1e6);

-- A trigger, so that a change made by hand in SQL takes effect as quickly.
-- +goose StatementBegin
create function advance_api_keys_head() returns trigger language plpgsql as $$
begin
    update api_keys_head set version = greatest(version + 1, extract(epoch from clock_timestamp()) * 1e6);
    return null;
end
$$;
-- +goose StatementEnd

create trigger advance_head after insert or update or delete or truncate on api_keys
    for each statement execute function advance_api_keys_head();
