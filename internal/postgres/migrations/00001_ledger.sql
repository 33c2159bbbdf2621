-- +goose Up

-- Every change to the ledger first locks this one row, so versions commit in order.
-- A version is the change's time in microseconds, kept rising. After a restore from
-- a backup no version is given out again, so a follower can tell that its past is gone.
create table ledger_head (
    only_row         boolean primary key default true check (only_row),
    version          bigint not null,
    catalog_version  bigint not null default 0, -- a catalog field or a block changed
    families_version bigint not null default 0, -- a known product changed its parent
    weights_version  bigint not null default 0,
    timezone         text   not null,
    currency         text,
    currency_is_set  boolean not null default false, -- by a setting, and not by the first event to name one
    weights          jsonb  not null
) with (fillfactor = 10);

-- The recent versions. Entries after any version in here are still in the journal.
create table ledger_versions (version bigint primary key);

-- Where each Kafka partition or file is booked up to.
create table positions (
    stream       text    not null,
    partition    integer not null,
    next_offset  bigint  not null,
    stream_id    text    not null, -- tells a recreated topic from the old one
    leader_epoch integer not null,
    primary key (stream, partition)
) with (fillfactor = 50);

-- Numbers are dense from 1, so that counts can be packed and summed in arrays.
create table products (
    number     integer primary key,
    id         text collate "C" not null unique,
    version    bigint  not null,
    name       text,
    brand      text,
    categories text[]  not null default '{}',
    price      numeric,
    image_url  text,
    parent     integer,
    hidden     boolean not null default false,
    in_stock   boolean not null default true,
    blocked    boolean not null default false,
    sold_out   boolean not null default false, -- it has variants, and none is in stock
    listable   boolean generated always as (in_stock and not (hidden or blocked or sold_out)) stored
);
create index on products (version);
create index on products (parent) where parent is not null;

-- Facts are what was said of one order or product. Each carries its source: 0 for
-- Kafka, else a file of an import. Counts and catalog fields follow from them, so
-- dropping a source's facts undoes its import.
create table order_facts (
    id      text collate "C" primary key,
    sources integer[], -- null when all came from Kafka
    facts   bytea not null
);
create index on order_facts using gin (sources) where sources is not null;

create table catalog_facts (
    id      text collate "C" primary key,
    sources integer[],
    facts   bytea not null
) with (fillfactor = 80);
create index on catalog_facts using gin (sources) where sources is not null;

-- The latest like or unlike of a product by a user, from each source.
create table likes (
    user_id text collate "C" not null,
    product integer not null,
    source  integer not null,
    at      bigint  not null, -- Unix nanoseconds
    liked   boolean not null,
    primary key (user_id, product, source)
);
create index on likes (source) where source <> 0;

create table view_ids (
    id      text collate "C" primary key,
    source  integer not null,
    seen_at timestamptz not null default now()
);
create index on view_ids using brin (seen_at);

-- A view that was a duplicate of one in a file. It counts after all if that file's import is undone.
create table view_repeats (
    id      text collate "C" not null,
    source  integer not null,
    repeats integer not null, -- the file
    product integer not null,
    day     integer not null,
    hour    bigint  not null,
    primary key (id, source)
);
create index on view_repeats (repeats, source);
create index on view_repeats (product, day);

-- Views and id-less orders leave no fact, so an import's are kept here for undoing it.
create table source_counts (
    id     bigint generated always as identity primary key,
    source integer not null,
    grain  text    not null,
    slot   bigint  not null,
    cells  bytea   not null
);
create index on source_counts (source);
create index on source_counts (grain, slot);

-- When in each day a source had views or id-less orders, which cannot be told from their repeats.
create table coverage (
    source   integer not null,
    kind     text    not null check (kind in ('views', 'orders')),
    day      date    not null,
    first_at timestamptz not null,
    last_at  timestamptz not null,
    primary key (source, kind, day)
) with (fillfactor = 70);

create table dead_letters (
    id          bigint generated always as identity primary key,
    source      integer not null,
    stream      text    not null, -- the topic, or the file's name
    origin      text    not null,
    reason      text    not null,
    payload     bytea   not null,
    headers     jsonb,
    arrived_at  timestamptz,      -- the time that the event gets if it names none
    gap         boolean not null, -- it stands for records that Kafka lost, and has no payload
    rejected_at timestamptz not null default now()
);
create index on dead_letters (source) where source <> 0;

-- Who changed a block or the weights, and when.
create table changes (
    id      bigint generated always as identity primary key,
    at      timestamptz not null default now(),
    actor   text not null,
    action  text not null,
    subject text not null
);

-- A bucket is one shop day (slot: days since 1970) or one clock hour (slot: its Unix second).
-- Its counts are its segments plus its journal entries after packed_version.
create table buckets (
    grain   text   not null check (grain in ('day', 'hour')),
    slot    bigint not null,
    version bigint not null,
    signals bigint not null, -- views + likes + orders; with units, it tells whether there is data
    units   numeric not null,
    primary key (grain, slot)
) with (fillfactor = 50);

-- Apart from buckets, so that upkeep never holds a row that booking needs.
create table bucket_upkeep (
    grain           text   not null,
    slot            bigint not null,
    packed_version  bigint not null default 0,
    settled_version bigint not null default 0,
    primary key (grain, slot)
) with (fillfactor = 70);

-- What each version added to each bucket.
create table journal (
    grain   text   not null,
    slot    bigint not null,
    version bigint not null,
    cells   bytea  not null,
    primary key (grain, slot, version)
);

create table segments (
    grain text     not null,
    slot  bigint   not null,
    shard smallint not null,
    cells bytea    not null,
    primary key (grain, slot, shard)
);

-- Cells are varints already; compressing them again costs more than it saves.
alter table journal alter cells set storage external;
alter table segments alter cells set storage external;
alter table source_counts alter cells set storage external;

-- A day's counts as plain rows, for analysts. They lag the journal: see settled_version.
create table daily_counts (
    day     date    not null,
    product integer not null,
    views   bigint  not null,
    likes   bigint  not null,
    orders  bigint  not null,
    logs    bigint  not null,
    units   bigint  not null,
    revenue numeric not null,
    primary key (day, product)
) with (fillfactor = 85);

-- The format is described in internal/cells.
-- +goose StatementBegin
create function unpack_cells(cells bytea)
returns table (product integer, views bigint, likes bigint, orders bigint, logs bigint, units bigint, revenue numeric)
language plpgsql immutable strict parallel safe as $$
declare
    bytes  bytea := cells || ''; -- read from TOAST once, not for every byte
    at     integer := 0;
    wanted integer;
    n      bigint[] := '{0,0,0,0,0,0,0,0}';
    word   bigint;
    shift  integer;
    byte   integer;
begin
    product := 0;
    while at < length(bytes) loop
        wanted := 1;
        for i in 1..8 loop
            exit when i > wanted;
            word := 0; shift := 0;
            loop
                byte := get_byte(bytes, at); at := at + 1;
                word := word | ((byte & 127)::bigint << shift); shift := shift + 7;
                exit when byte < 128;
            end loop;
            if i = 1 then
                product := product + (word >> 2);
                wanted := case word & 3 when 0 then 2 when 1 then 3 when 2 then 7 else 8 end;
            else
                n[i] := ((word >> 1) & 9223372036854775807) # -(word & 1);
            end if;
        end loop;
        views := n[2]; likes := 0; orders := 0; logs := 0; units := 0; revenue := 0;
        if wanted > 2 then
            likes := n[3];
        end if;
        if wanted > 3 then
            orders := n[4]; logs := n[5]; units := n[6];
            revenue := (n[7] + case when wanted = 8 then n[8] * 18446744073709551616 else 0 end) * 0.0001;
        end if;
        return next;
    end loop;
end $$;
-- +goose StatementEnd

create view product_metrics_daily as
select c.day as metric_date, p.id as product_id,
       sum(c.views)::bigint as view_count, sum(c.likes)::bigint as like_count, sum(c.orders)::bigint as order_count,
       sum(c.units)::bigint as units, sum(c.revenue) as order_amount
from (select * from daily_counts
      union all
      select date '1970-01-01' + j.slot::integer, u.*
      from journal j left join bucket_upkeep k using (grain, slot), unpack_cells(j.cells) u
      where j.grain = 'day' and j.version > coalesce(k.settled_version, 0)) c
join products p on p.number = c.product
group by c.day, p.id
having (sum(c.views), sum(c.likes), sum(c.orders), sum(c.units), sum(c.revenue)) <> (0, 0, 0, 0, 0);

create view product_metrics as
select product_id, sum(view_count)::bigint as view_count, sum(like_count)::bigint as like_count,
       sum(order_count)::bigint as order_count, sum(units)::bigint as units, sum(order_amount) as order_amount
from product_metrics_daily
group by product_id;

-- A published week or month is one row, so swapping it in is one write. It is deeper than it
-- is shown and leaves nothing out: stock and visibility apply when it is read.
create table boards (
    period        text    not null check (period in ('WEEKLY', 'MONTHLY')),
    last_day      date    not null,
    version       bigint  not null, -- of the ledger that it was built from
    depth         integer not null,
    complete      boolean not null, -- it holds every product with a score
    window_days   integer not null,
    weights       jsonb   not null,
    aggregated_at timestamptz not null,
    run_id        text    not null,
    products      integer[] not null, -- in rank order
    scores        text[]    not null,
    cells         bytea     not null, -- the counts behind the scores
    primary key (period, last_day)
);

-- Rises with every publication, for the replicas that poll it.
create table boards_revision (
    only_row boolean primary key default true check (only_row),
    revision bigint not null
);
insert into boards_revision (revision) values (0);

create view board_ranks as
select b.period, b.last_day, r.rank_no, r.product_id, r.score, b.aggregated_at
from boards b,
     lateral (select row_number() over (order by u.place)::integer as rank_no, p.id as product_id, u.score::numeric as score
              from unnest(b.products, b.scores) with ordinality u (product, score, place)
              join products p on p.number = u.product and p.listable
              order by u.place limit b.depth) r;

create view mv_product_rank_weekly as
select last_day as base_date, rank_no, product_id, score, aggregated_at from board_ranks where period = 'WEEKLY';

create view mv_product_rank_monthly as
select to_char(last_day, 'YYYY-MM') as year_month, rank_no, product_id, score, aggregated_at from board_ranks where period = 'MONTHLY';

-- Runs and their steps outlive Temporal's histories.
create table runs (
    id          text primary key, -- Temporal's run id
    workflow_id text not null,
    workflow    text not null,
    subject     text not null,
    status      text not null check (status in ('running', 'done', 'failed', 'cancelled')),
    error       text,
    started_at  timestamptz not null default now(),
    finished_at timestamptz
);
create index on runs (started_at);

create table run_steps (
    run_id       text not null references runs on delete cascade,
    name         text not null,
    status       text not null check (status in ('running', 'done', 'failed', 'cancelled')),
    attempts     integer not null,
    rows_read    bigint not null default 0,
    rows_written bigint not null default 0,
    error        text,
    started_at   timestamptz not null default now(),
    finished_at  timestamptz,
    primary key (run_id, name)
);

-- What a running build has summed of one shard, and the board that it is about to publish.
create table staged_shards (
    run_id  text     not null references runs on delete cascade,
    version bigint   not null,
    shard   smallint not null,
    cells   bytea    not null,
    primary key (run_id, version, shard)
);
alter table staged_shards alter cells set storage external;

create table staged_boards (like boards, primary key (run_id), foreign key (run_id) references runs on delete cascade);
