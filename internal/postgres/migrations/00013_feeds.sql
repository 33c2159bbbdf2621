-- +goose Up

create table feeds (
    id         bigint generated always as identity primary key, -- a name can be used again; this cannot
    name       text  not null unique,
    definition jsonb not null,
    created_at timestamptz not null default now(),

    -- One sync at a time has the turn. Its number fences the writes of those that have lost it.
    turn       bigint not null default 0,
    turn_run   text,
    turn_until timestamptz,

    -- Sending everything again: it has been asked for, it has come to this page, and when and by which run it was begun.
    resend_asked boolean not null default true,
    resend_from  integer not null default 0,
    resent_at    timestamptz,
    resent_by    text,

    state     jsonb not null default '{}', -- what one sync leaves for the next
    synced_at timestamptz,
    error     text
);
-- Two feeds of one field would overwrite each other.
create unique index feeds_field on feeds ((definition ->> 'url'), (definition ->> 'index'), (definition ->> 'field'));

-- The values that a destination has. A product's page follows from a hash of its id.
create table feed_pages (
    feed   bigint   not null references feeds on delete cascade,
    page   smallint not null,
    digest bigint   not null,
    packed bytea    not null,
    primary key (feed, page)
);
