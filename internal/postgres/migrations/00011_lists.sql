-- +goose Up

-- The lists that a shop has made, and the built-in ones that it has changed.
create table lists (
    name   text  primary key,
    recipe jsonb not null
);

-- The closed days of the lists, summed; see internal/fold. They only save time, and can always be made again.
-- The journal keeps what has come to those days since.
create table folds (
    plan     text     not null,
    series   integer  not null,
    shard    smallint not null,
    day      integer  not null, -- the day that it was made for
    last_day integer  not null, -- the last that it holds
    version  bigint   not null,
    packed   bytea    not null,
    primary key (plan, series, shard)
);
create index on folds (series);
alter table folds alter packed set storage external;
