-- +goose Up

-- These follow from the parents that the catalog names; see ledger/families.go.
alter table products
    add top_parent        integer, -- the product that its counts go to
    add is_parent         boolean not null default false,
    add family_brand      text,    -- its variants', while it has none of its own
    add family_categories text[];
-- Format 1 went one step up. The recount below follows the chains.
update products set top_parent = parent where parent is not null;
update products set is_parent = true where number in (select parent from products);
create index on products (top_parent) where top_parent is not null;

alter table signals drop constraint signals_number_check, add check (number between 1 and 254); -- 255 corrects families

-- The orders that sell a product together with others, which a new parent can change. Booking appends
-- to the tail, and upkeep sorts that by product. An entry may outlive its order.
create table order_index_tail (
    id      bigint generated always as identity primary key,
    entries bytea not null
);
create table order_index (
    product integer not null,
    orders  bytea   not null
);
create index on order_index (product);
alter table order_index_tail alter entries set storage external;

-- The products whose top parent has changed, until their orders have been counted again. Null stands for all of them.
create table family_recounts (
    id      bigint generated always as identity primary key,
    product integer
);
insert into family_recounts (product) select null where exists (select from products);

create view product_catalog as
select p.id as product_id, coalesce(top.id, p.id) as top_parent_id, parent.id as parent_id, p.name,
       coalesce(p.brand, p.family_brand) as brand, coalesce(p.family_categories, p.categories) as categories, p.price, p.launched_at,
       p.hidden, p.in_stock and not p.sold_out as in_stock, p.blocked, p.listable as listed
from products p left join products top on top.number = p.top_parent left join products parent on parent.number = p.parent;

-- As boards count them: with the variants' counts, and an order once however many variants it holds.
create view parent_metrics_daily as
select c.day as metric_date, top.id as product_id,
       sum(c.views)::bigint as view_count, sum(c.likes)::bigint as like_count, sum(c.orders)::bigint as order_count,
       sum(c.units)::bigint as units, sum(c.revenue) as order_amount
from (select day, product, views, likes, orders, units, revenue from daily_counts
      union all
      select date '1970-01-01' + j.slot::integer, product, views, likes, orders, units, revenue
      from journal j left join upkeep_cursors k using (series, grain, slot), unpack_cells(j.cells)
      where j.series = 0 and j.grain = 'day' and j.version > coalesce(k.settled_version, 0)
      union all
      select day, product, views, likes, orders, units, revenue from series_cells where combination = 0 and signal = 255) c
join products p on p.number = c.product join products top on top.number = coalesce(p.top_parent, p.number)
group by c.day, top.id
having (sum(c.views), sum(c.likes), sum(c.orders), sum(c.units), sum(c.revenue)) <> (0, 0, 0, 0, 0);

create view parent_segment_metrics_daily as
select c.day as metric_date, s.kept as segment, top.id as product_id,
       sum(c.views)::bigint as view_count, sum(c.likes)::bigint as like_count, sum(c.orders)::bigint as order_count,
       sum(c.units)::bigint as units, sum(c.revenue) as order_amount
from series_cells c join segment_combinations s on s.number = c.combination
join products p on p.number = c.product join products top on top.number = coalesce(p.top_parent, p.number)
where c.signal in (0, 255) and s.kept <> '{}'
group by c.day, s.kept, top.id
having (sum(c.views), sum(c.likes), sum(c.orders), sum(c.units), sum(c.revenue)) <> (0, 0, 0, 0, 0);

-- The published boards to their stored depth, with what is hidden, sold out or blocked.
create view published_ranks as
select b.period, b.last_day, u.place::integer as rank_no, p.id as product_id, u.score::numeric as score,
       p.hidden, p.in_stock and not p.sold_out as in_stock, p.blocked, b.aggregated_at
from boards b, unnest(b.products, b.scores) with ordinality u (product, score, place) join products p on p.number = u.product;
