-- +goose Up

-- Format 2. No stored count or fact is rewritten: what is there becomes series 0.

-- It is stamped when a weight, a signal, a segment or a rate changes, so that processes read those again.
alter table ledger_head add definitions_version bigint not null default 0;

-- The signals that have a series of their own. A removed one keeps its number.
create table signals (
    number     integer primary key check (number between 1 and 255),
    name       text    not null,
    event_type text    not null,
    own        boolean not null, -- the shop has added it
    removed    boolean not null default false
);
create unique index on signals (name) where not removed;
create unique index on signals (event_type) where not removed;

alter table segments rename to packed_counts;

-- Each combination of segment values that events have named. A label that is removed leaves "kept".
create table segment_combinations (
    number integer generated always as identity (maxvalue 8388607) primary key,
    given  jsonb not null,
    kept   jsonb not null
);
-- Which sources have named each, so that a combination goes with the last import that did.
create table named_combinations (
    source      integer not null,
    combination integer not null,
    primary key (combination, source)
);
-- The last time that an event named a segment past the limits, and why it did not fit.
alter table ledger_head add segment_refused_at timestamptz, add segment_refusal text;

-- A series is a combination's number x 256 + a signal's. Combination 0 is the whole shop; signal 0 is views, likes and orders.
alter table journal add series integer not null default 0, drop constraint journal_pkey, add primary key (series, grain, slot, version);
alter table buckets add series integer not null default 0, drop constraint buckets_pkey, add primary key (series, grain, slot);
alter table upkeep_cursors add series integer not null default 0, drop constraint bucket_upkeep_pkey, add primary key (series, grain, slot);
alter table packed_counts add series integer not null default 0, drop constraint segments_pkey, add primary key (series, grain, slot, shard);
alter table source_counts add series integer not null default 0;
alter table view_repeats add series integer not null default 0;
alter table likes add combination integer not null default 0;
create index on journal (version);

-- Of the bucket's views, which leave no fact to check them by; see cells.ChecksumOf. It is null in a bucket of format 1.
alter table buckets add checksum bigint;

alter table products
    add url            text,
    add launched_at    timestamptz,
    add attributes     text,
    add by_segment     json,      -- the fields that segments have set for themselves, by combination
    add availability   integer[], -- of those, hidden and inStock; see ledger.Availability
    add parent_version bigint;    -- when it last got another parent, unless it was new then
create index on products (parent_version) where parent_version is not null;

-- The counts of the further signals, by number, in base64.
alter table boards add signal_cells jsonb not null default '{}';
alter table staged_boards add signal_cells jsonb not null default '{}', drop constraint staged_boards_pkey, add primary key (run_id, period, last_day);
alter table staged_shards add signal_cells jsonb not null default '{}';
-- Format 1 did not note which products had moved, so these boards cannot be cleared without a build.
update boards set version = 0 where version < (select parents_version from ledger_head);
update staged_boards set version = 0 where version < (select parents_version from ledger_head);

-- What one unit of a currency is worth in the shop's, from a day on.
create table rates (
    currency text    not null,
    from_day date    not null,
    rate     numeric not null check (rate > 0),
    primary key (currency, from_day)
);
-- The orders that count at a currency's rate of a day.
create table foreign_orders (
    currency text not null,
    day      date not null,
    id       text collate "C" not null,
    primary key (currency, day, id)
);
-- The days whose rate has changed, until their orders have been counted again.
create table rate_recounts (
    id        bigint generated always as identity primary key,
    currency  text not null,
    first_day date not null,
    last_day  date not null
);

create or replace view product_metrics_daily as
select c.day as metric_date, p.id as product_id,
       sum(c.views)::bigint as view_count, sum(c.likes)::bigint as like_count, sum(c.orders)::bigint as order_count,
       sum(c.units)::bigint as units, sum(c.revenue) as order_amount
from (select * from daily_counts
      union all
      select date '1970-01-01' + j.slot::integer, u.*
      from journal j left join upkeep_cursors k using (series, grain, slot), unpack_cells(j.cells) u
      where j.series = 0 and j.grain = 'day' and j.version > coalesce(k.settled_version, 0)) c
join products p on p.number = c.product
group by c.day, p.id
having (sum(c.views), sum(c.likes), sum(c.orders), sum(c.units), sum(c.revenue)) <> (0, 0, 0, 0, 0);

-- The other series have no plain rows. They are unpacked when they are read, so name the days that you need.
create view series_cells as
select date '1970-01-01' + c.slot::integer as day, c.series >> 8 as combination, c.series & 255 as signal, u.*
from (select series, slot, cells from packed_counts where grain = 'day'
      union all
      select series, slot, cells from journal j left join upkeep_cursors k using (series, grain, slot)
      where grain = 'day' and j.version > coalesce(k.packed_version, 0)) c,
     unpack_cells(c.cells) u
where c.series <> 0;

create view product_segment_metrics_daily as
select c.day as metric_date, s.kept as segment, p.id as product_id,
       sum(c.views)::bigint as view_count, sum(c.likes)::bigint as like_count, sum(c.orders)::bigint as order_count,
       sum(c.units)::bigint as units, sum(c.revenue) as order_amount
from series_cells c join segment_combinations s on s.number = c.combination join products p on p.number = c.product
where c.signal = 0 and s.kept <> '{}'
group by c.day, s.kept, p.id
having (sum(c.views), sum(c.likes), sum(c.orders), sum(c.units), sum(c.revenue)) <> (0, 0, 0, 0, 0);

create view product_signals_daily as
select metric_date, product_id, signal, count
from product_metrics_daily, lateral (values ('view', view_count), ('like', like_count), ('order', order_count)) core (signal, count)
where count <> 0
union all
select c.day, p.id, g.name, sum(c.views)::bigint
from series_cells c join signals g on g.number = c.signal and not g.removed join products p on p.number = c.product
where c.combination = 0
group by c.day, p.id, g.name
having sum(c.views) <> 0;

create view product_segment_signals_daily as
select metric_date, segment, product_id, signal, count
from product_segment_metrics_daily, lateral (values ('view', view_count), ('like', like_count), ('order', order_count)) core (signal, count)
where count <> 0
union all
select c.day, s.kept, p.id, g.name, sum(c.views)::bigint
from series_cells c join signals g on g.number = c.signal and not g.removed
join segment_combinations s on s.number = c.combination and s.kept <> '{}' join products p on p.number = c.product
group by c.day, s.kept, p.id, g.name
having sum(c.views) <> 0;
