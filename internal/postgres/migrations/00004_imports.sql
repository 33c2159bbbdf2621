-- +goose Up

-- An import is all the files of one command.
create table imports (
    id         integer generated always as identity primary key,
    kind       text not null check (kind in ('events', 'products')),
    cut_from   timestamptz,
    cut_until  timestamptz,
    mapping    text not null, -- a digest of the mapping, and of the flags that change what is read
    currency   text, -- if its rows gave the shop its currency
    started_at timestamptz not null default now()
);

-- How far a file is booked is in positions, under the stream 'import:' and its source.
create table import_files (
    source     integer generated always as identity primary key, -- the ledger's number for the file
    import     integer not null references imports,
    name       text    not null,
    digest     bytea   not null, -- SHA-256 of the decompressed bytes
    state      text    not null default 'started' check (state in ('started', 'done', 'undoing', 'undone')),
    events     bigint  not null, -- the valid ones in the file
    rejected   bigint  not null,
    duplicates bigint  not null default 0,
    -- Known before anything is booked, so two imports that start together cannot overlap either.
    views       tstzrange,
    lone_orders tstzrange
);
create index on import_files (digest);
create index on import_files (import);
