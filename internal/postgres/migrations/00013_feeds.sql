-- +goose Up

create table feeds (
    id         bigint generated always as identity primary key, -- a name can be used again; this cannot
    name       text  not null unique,
    definition jsonb not null,
    created_at timestamptz not null default now(),

    -- One sync at a time has the lease. Its number fences the writes of those that have lost it.
    lease       bigint not null default 0,
    lease_run   text,
    lease_until timestamptz,

    -- A resend sends every value, changed or not.
    resend_asked boolean not null default true, -- the next sync starts one
    resend_from  integer not null default 0,    -- the first page that the last one has not sent yet
    resent_at    timestamptz,                   -- when it started
    resent_by    text,                          -- the run that started it

    state     jsonb not null default '{}', -- what one sync leaves for the next
    synced_at timestamptz,
    error     text
);
-- Two feeds of one field or one topic would overwrite each other.
create unique index feeds_field on feeds ((definition ->> 'url'), (definition ->> 'index'), (definition ->> 'field'));
create unique index feeds_topic on feeds ((definition ->> 'topic'));

-- The values that a destination has. A product's page follows from a hash of its id.
create table feed_pages (
    feed   bigint   not null references feeds on delete cascade,
    page   smallint not null,
    digest bigint   not null,
    packed bytea    not null,
    primary key (feed, page)
);
