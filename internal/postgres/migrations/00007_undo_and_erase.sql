-- +goose Up

-- A process of format 1 does not know this schema, and would skip events, mix up series and give out product numbers twice.
-- These three changes stop it.
alter table ledger_versions add schema integer default 0;
alter table ledger_versions alter schema drop default,
    add constraint "this process is older than the database: upgrade it" check (schema is not null);
alter table ledger_head rename families_version to parents_version;
alter table bucket_upkeep rename to upkeep_cursors;

-- An undo finds what its import booked by index.
create index on view_ids (source) where source <> 0;
create index on view_repeats (source);

-- Which products each source has named, as one bit for each of a page of 8,192 product numbers. When an import is
-- undone, the products that no other source has named go with it. Source 0 is Kafka, and whatever is never undone.
create table named_products (
    source integer not null,
    page   integer not null,
    bits   bit(8192) not null,
    primary key (source, page)
) with (fillfactor = 70);
create index on named_products (page);

insert into named_products
select 0, page, rpad(repeat('1', least(last + 1 - page * 8192, 8192)), 8192, '0')::bit(8192)
from (select max(number) as last from products) p, generate_series(0, last / 8192) page;
update named_products set bits = set_bit(bits, 0, 0) where page = 0;

-- A removed product's number is not given out again, since the journal still mentions it.
alter table ledger_head add last_product integer not null default 0;
update ledger_head set last_product = coalesce((select max(number) from products), 0);

-- When each user was erased, so that what was still on its way then is not stored. The id itself is not kept.
alter table ledger_head add user_key bytea not null default uuid_send(gen_random_uuid());
create table erased_users (
    user_hash bytea  primary key, -- HMAC-SHA-256 under ledger_head.user_key
    erased_at bigint not null     -- Unix nanoseconds
);
create index on erased_users (erased_at);
