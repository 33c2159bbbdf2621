-- +goose Up

-- The tasks that are failing in each running process, for `shelfrank status`. A process renews its rows
-- every few seconds, so one that is not renewed belongs to a process that is gone.
create table troubles (
    process    text not null, -- random, since host names and process ids repeat
    task       text not null,
    role       text not null,
    host       text not null,
    error      text not null,
    since      timestamptz not null,
    unhealthy  boolean not null,
    renewed_at timestamptz not null default now(),
    primary key (process, task)
);
