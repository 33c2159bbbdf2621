SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.advance_api_keys_head() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    update api_keys_head set version = greatest(version + 1, extract(epoch from clock_timestamp()) * 1e6);
    return null;
end
$$;
CREATE FUNCTION public.unpack_cells(cells bytea) RETURNS TABLE(product integer, views bigint, likes bigint, orders bigint, logs bigint, units bigint, revenue numeric)
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_keys (
    id text NOT NULL,
    name text NOT NULL,
    scope text NOT NULL,
    hash bytea NOT NULL,
    rate_limit text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_scope_check CHECK ((scope = ANY (ARRAY['read'::text, 'ingest'::text, 'admin'::text])))
);
CREATE TABLE public.api_keys_head (
    only_row boolean DEFAULT true NOT NULL,
    version bigint NOT NULL,
    CONSTRAINT api_keys_head_only_row_check CHECK (only_row)
);
CREATE TABLE public.boards (
    period text NOT NULL,
    last_day date NOT NULL,
    version bigint NOT NULL,
    depth integer NOT NULL,
    complete boolean NOT NULL,
    window_days integer NOT NULL,
    weights jsonb NOT NULL,
    aggregated_at timestamp with time zone NOT NULL,
    run_id text NOT NULL,
    products integer[] NOT NULL,
    scores text[] NOT NULL,
    cells bytea NOT NULL,
    CONSTRAINT boards_period_check CHECK ((period = ANY (ARRAY['WEEKLY'::text, 'MONTHLY'::text])))
);
CREATE TABLE public.products (
    number integer NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    name text,
    brand text,
    categories text[] DEFAULT '{}'::text[] NOT NULL,
    price numeric,
    image_url text,
    parent integer,
    hidden boolean DEFAULT false NOT NULL,
    in_stock boolean DEFAULT true NOT NULL,
    blocked boolean DEFAULT false NOT NULL,
    sold_out boolean DEFAULT false NOT NULL,
    listable boolean GENERATED ALWAYS AS ((in_stock AND (NOT (hidden OR blocked OR sold_out)))) STORED
);
CREATE VIEW public.board_ranks AS
 SELECT b.period,
    b.last_day,
    r.rank_no,
    r.product_id,
    r.score,
    b.aggregated_at
   FROM public.boards b,
    LATERAL ( SELECT (row_number() OVER (ORDER BY u.place))::integer AS rank_no,
            p.id AS product_id,
            (u.score)::numeric AS score
           FROM (UNNEST(b.products, b.scores) WITH ORDINALITY u(product, score, place)
             JOIN public.products p ON (((p.number = u.product) AND p.listable)))
          ORDER BY u.place
         LIMIT b.depth) r;
CREATE TABLE public.boards_revision (
    only_row boolean DEFAULT true NOT NULL,
    revision bigint NOT NULL,
    CONSTRAINT boards_revision_only_row_check CHECK (only_row)
);
CREATE TABLE public.bucket_upkeep (
    grain text NOT NULL,
    slot bigint NOT NULL,
    packed_version bigint DEFAULT 0 NOT NULL,
    settled_version bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.buckets (
    grain text NOT NULL,
    slot bigint NOT NULL,
    version bigint NOT NULL,
    signals bigint NOT NULL,
    units numeric NOT NULL,
    CONSTRAINT buckets_grain_check CHECK ((grain = ANY (ARRAY['day'::text, 'hour'::text])))
)
WITH (fillfactor='50');
CREATE TABLE public.catalog_facts (
    id text NOT NULL COLLATE pg_catalog."C",
    sources integer[],
    facts bytea NOT NULL
)
WITH (fillfactor='80');
CREATE TABLE public.changes (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL
);
ALTER TABLE public.changes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.coverage (
    source integer NOT NULL,
    kind text NOT NULL,
    day date NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_at timestamp with time zone NOT NULL,
    CONSTRAINT coverage_kind_check CHECK ((kind = ANY (ARRAY['views'::text, 'orders'::text])))
)
WITH (fillfactor='70');
CREATE TABLE public.daily_counts (
    day date NOT NULL,
    product integer NOT NULL,
    views bigint NOT NULL,
    likes bigint NOT NULL,
    orders bigint NOT NULL,
    logs bigint NOT NULL,
    units bigint NOT NULL,
    revenue numeric NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE public.dead_letters (
    id bigint NOT NULL,
    source integer NOT NULL,
    stream text NOT NULL,
    origin text NOT NULL,
    reason text NOT NULL,
    payload bytea NOT NULL,
    headers jsonb,
    arrived_at timestamp with time zone,
    gap boolean NOT NULL,
    rejected_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.dead_letters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.dead_letters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.import_files (
    source integer NOT NULL,
    import integer NOT NULL,
    name text NOT NULL,
    digest bytea NOT NULL,
    state text DEFAULT 'started'::text NOT NULL,
    events bigint NOT NULL,
    rejected bigint NOT NULL,
    duplicates bigint DEFAULT 0 NOT NULL,
    views tstzrange,
    lone_orders tstzrange,
    CONSTRAINT import_files_state_check CHECK ((state = ANY (ARRAY['started'::text, 'done'::text, 'undoing'::text, 'undone'::text])))
);
ALTER TABLE public.import_files ALTER COLUMN source ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.import_files_source_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.imports (
    id integer NOT NULL,
    kind text NOT NULL,
    cut_from timestamp with time zone,
    cut_until timestamp with time zone,
    mapping text NOT NULL,
    currency text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT imports_kind_check CHECK ((kind = ANY (ARRAY['events'::text, 'products'::text])))
);
ALTER TABLE public.imports ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.imports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.journal (
    grain text NOT NULL,
    slot bigint NOT NULL,
    version bigint NOT NULL,
    cells bytea NOT NULL
);
ALTER TABLE ONLY public.journal ALTER COLUMN cells SET STORAGE EXTERNAL;
CREATE TABLE public.ledger_head (
    only_row boolean DEFAULT true NOT NULL,
    version bigint NOT NULL,
    catalog_version bigint DEFAULT 0 NOT NULL,
    families_version bigint DEFAULT 0 NOT NULL,
    weights_version bigint DEFAULT 0 NOT NULL,
    timezone text NOT NULL,
    currency text,
    currency_is_set boolean DEFAULT false NOT NULL,
    weights jsonb NOT NULL,
    CONSTRAINT ledger_head_only_row_check CHECK (only_row)
)
WITH (fillfactor='10');
CREATE TABLE public.ledger_versions (
    version bigint NOT NULL
);
CREATE TABLE public.likes (
    user_id text NOT NULL COLLATE pg_catalog."C",
    product integer NOT NULL,
    source integer NOT NULL,
    at bigint NOT NULL,
    liked boolean NOT NULL
);
CREATE VIEW public.mv_product_rank_monthly AS
 SELECT to_char((board_ranks.last_day)::timestamp with time zone, 'YYYY-MM'::text) AS year_month,
    board_ranks.rank_no,
    board_ranks.product_id,
    board_ranks.score,
    board_ranks.aggregated_at
   FROM public.board_ranks
  WHERE (board_ranks.period = 'MONTHLY'::text);
CREATE VIEW public.mv_product_rank_weekly AS
 SELECT board_ranks.last_day AS base_date,
    board_ranks.rank_no,
    board_ranks.product_id,
    board_ranks.score,
    board_ranks.aggregated_at
   FROM public.board_ranks
  WHERE (board_ranks.period = 'WEEKLY'::text);
CREATE TABLE public.order_facts (
    id text NOT NULL COLLATE pg_catalog."C",
    sources integer[],
    facts bytea NOT NULL
);
CREATE TABLE public.positions (
    stream text NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL,
    stream_id text NOT NULL,
    leader_epoch integer NOT NULL
)
WITH (fillfactor='50');
CREATE VIEW public.product_metrics_daily AS
 SELECT c.day AS metric_date,
    p.id AS product_id,
    (sum(c.views))::bigint AS view_count,
    (sum(c.likes))::bigint AS like_count,
    (sum(c.orders))::bigint AS order_count,
    (sum(c.units))::bigint AS units,
    sum(c.revenue) AS order_amount
   FROM (( SELECT daily_counts.day,
            daily_counts.product,
            daily_counts.views,
            daily_counts.likes,
            daily_counts.orders,
            daily_counts.logs,
            daily_counts.units,
            daily_counts.revenue
           FROM public.daily_counts
        UNION ALL
         SELECT ('1970-01-01'::date + (j.slot)::integer),
            u.product,
            u.views,
            u.likes,
            u.orders,
            u.logs,
            u.units,
            u.revenue
           FROM (public.journal j
             LEFT JOIN public.bucket_upkeep k USING (grain, slot)),
            LATERAL public.unpack_cells(j.cells) u(product, views, likes, orders, logs, units, revenue)
          WHERE ((j.grain = 'day'::text) AND (j.version > COALESCE(k.settled_version, (0)::bigint)))) c
     JOIN public.products p ON ((p.number = c.product)))
  GROUP BY c.day, p.id
 HAVING ((sum(c.views) <> (0)::numeric) OR (sum(c.likes) <> (0)::numeric) OR (sum(c.orders) <> (0)::numeric) OR (sum(c.units) <> (0)::numeric) OR (sum(c.revenue) <> (0)::numeric));
CREATE VIEW public.product_metrics AS
 SELECT product_metrics_daily.product_id,
    (sum(product_metrics_daily.view_count))::bigint AS view_count,
    (sum(product_metrics_daily.like_count))::bigint AS like_count,
    (sum(product_metrics_daily.order_count))::bigint AS order_count,
    (sum(product_metrics_daily.units))::bigint AS units,
    sum(product_metrics_daily.order_amount) AS order_amount
   FROM public.product_metrics_daily
  GROUP BY product_metrics_daily.product_id;
CREATE TABLE public.rooms (
    name text NOT NULL COLLATE pg_catalog."C",
    settings jsonb NOT NULL,
    version bigint NOT NULL,
    created bigint NOT NULL,
    deleted_at timestamp with time zone
);
CREATE TABLE public.run_steps (
    run_id text NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    attempts integer NOT NULL,
    rows_read bigint DEFAULT 0 NOT NULL,
    rows_written bigint DEFAULT 0 NOT NULL,
    error text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT run_steps_status_check CHECK ((status = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'cancelled'::text])))
);
CREATE TABLE public.runs (
    id text NOT NULL,
    workflow_id text NOT NULL,
    workflow text NOT NULL,
    subject text NOT NULL,
    status text NOT NULL,
    error text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT runs_status_check CHECK ((status = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'cancelled'::text])))
);
CREATE TABLE public.schema_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.schema_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.schema_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.segments (
    grain text NOT NULL,
    slot bigint NOT NULL,
    shard smallint NOT NULL,
    cells bytea NOT NULL
);
ALTER TABLE ONLY public.segments ALTER COLUMN cells SET STORAGE EXTERNAL;
CREATE TABLE public.source_counts (
    id bigint NOT NULL,
    source integer NOT NULL,
    grain text NOT NULL,
    slot bigint NOT NULL,
    cells bytea NOT NULL
);
ALTER TABLE ONLY public.source_counts ALTER COLUMN cells SET STORAGE EXTERNAL;
ALTER TABLE public.source_counts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.source_counts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.staged_boards (
    period text NOT NULL,
    last_day date NOT NULL,
    version bigint NOT NULL,
    depth integer NOT NULL,
    complete boolean NOT NULL,
    window_days integer NOT NULL,
    weights jsonb NOT NULL,
    aggregated_at timestamp with time zone NOT NULL,
    run_id text NOT NULL,
    products integer[] NOT NULL,
    scores text[] NOT NULL,
    cells bytea NOT NULL
);
CREATE TABLE public.staged_shards (
    run_id text NOT NULL,
    version bigint NOT NULL,
    shard smallint NOT NULL,
    cells bytea NOT NULL
);
ALTER TABLE ONLY public.staged_shards ALTER COLUMN cells SET STORAGE EXTERNAL;
CREATE TABLE public.view_ids (
    id text NOT NULL COLLATE pg_catalog."C",
    source integer NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.view_repeats (
    id text NOT NULL COLLATE pg_catalog."C",
    source integer NOT NULL,
    repeats integer NOT NULL,
    product integer NOT NULL,
    day integer NOT NULL,
    hour bigint NOT NULL
);
INSERT INTO public.api_keys VALUES ('6dzvtozffr', 'read', 'read', '\x8d62e7acf65d712dbdd62983544abf3ec6d60653396e79e68b1f95c2f35e7860', NULL, '2027-01-02 13:01:11.664403+00', NULL, NULL);
INSERT INTO public.api_keys VALUES ('zvp4dr6rvr', 'admin', 'admin', '\xc0c624199f2dda3d912ef7de556b1495a3982e64d880f81080e47c690975df06', NULL, '2027-01-02 13:01:11.750942+00', NULL, NULL);
INSERT INTO public.api_keys VALUES ('6gd2xgu7k6', 'ingest', 'ingest', '\x41743bbd33c50e2f7020c74225d54eba4d4dcfd051004631cb3b1b93ccb29ddf', '6000/1m', '2027-01-02 13:01:12.007612+00', '2199-01-01 00:00:00+00', NULL);
INSERT INTO public.api_keys VALUES ('efqaujyed4', 'revoked', 'read', '\xcb27d4e1c0864ffd3c6ea2bb713bb8e32951cdad2d8b1f5d66993fa91ef39dd2', NULL, '2027-01-02 13:01:11.870936+00', NULL, '2027-01-02 13:01:12.0971+00');
INSERT INTO public.api_keys_head VALUES (true, 1798894872098760);
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-11', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.486948+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-10', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.494984+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('MONTHLY', '2025-03-31', 1798894873408238, 100, true, 3, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.496251+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,4,8,2,1,11,6,7}', '{2.1816,2.0181,1.7888,1.4735,1.1151,0.8096,0.15,0.15}', '\x06040002b0fe920102e0a71206020402f69ee50104d0f85a06040204a896b40204e0951806020204ecd3b0010ca0fe0a0802040206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('MONTHLY', '2024-09-30', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.498955+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-16', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.502252+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-18', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.503883+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{1,3,4,6}', '{0.8151,0.813,0.8075,0.15}', '\x06000002b0fe920102e0a7120a000002e4d17e01ef8a0c0600000298bf4904e0d4030802');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-17', 1798894873408238, 100, true, 2, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.505377+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{4,1,3,2,8,6,7}', '{2.0181,1.1151,1.063,0.9735,0.8223,0.15,0.15}', '\x06040002b0fe920102e0a71206020002f69ee50104d0f85a06000202e4d17e01ef8a0c06020204ecd3b0010ca0fe0a0802040206000002e4f7d90106809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-16', 1798894873408238, 100, true, 3, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.506727+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,4,8,2,1,11,6,7}', '{2.1816,2.0181,1.7888,1.4735,1.1151,0.8096,0.15,0.15}', '\x06040002b0fe920102e0a71206020402f69ee50104d0f85a06040204a896b40204e0951806020204ecd3b0010ca0fe0a0802040206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-15', 1798894873408238, 100, true, 3, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.508097+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,4,8,2,1,11,6,7}', '{2.1816,2.0181,1.7888,1.4735,1.1151,0.8096,0.15,0.15}', '\x06040002b0fe920102e0a71206020402f69ee50104d0f85a06040204a896b40204e0951806020204ecd3b0010ca0fe0a0802040206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-14', 1798894873408238, 100, true, 3, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.509157+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,4,8,2,1,11,6,7}', '{2.1816,2.0181,1.7888,1.4735,1.1151,0.8096,0.15,0.15}', '\x06040002b0fe920102e0a71206020402f69ee50104d0f85a06040204a896b40204e0951806020204ecd3b0010ca0fe0a0802040206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-13', 1798894873408238, 100, true, 3, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.510293+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,4,8,2,1,11,6,7}', '{2.1816,2.0181,1.7888,1.4735,1.1151,0.8096,0.15,0.15}', '\x06040002b0fe920102e0a71206020402f69ee50104d0f85a06040204a896b40204e0951806020204ecd3b0010ca0fe0a0802040206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-12', 1798894873408238, 100, true, 3, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.511443+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,4,8,2,1,11,6,7}', '{2.1816,2.0181,1.7888,1.4735,1.1151,0.8096,0.15,0.15}', '\x06040002b0fe920102e0a71206020402f69ee50104d0f85a06040204a896b40204e0951806020204ecd3b0010ca0fe0a0802040206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-11', 1798894873408238, 100, true, 2, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.512677+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8,2,3,4,11,1,7}', '{1.7888,1.4735,1.3686,1.2106,0.8096,0.3,0.15}', '\x040406020402f69ee50104d0f85a06040202c4c4b50106d0a02406020202d4946708c0a9070c0206020004baabfb020880d4610e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2025-03-10', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.51394+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{3,8,11,2}', '{1.1186,0.9665,0.8096,0.5}', '\x09000406040002c4c4b50106d0a02416020002d6b3a1010280b5180e000002c88c5e02d0fd05');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-15', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.510276+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('MONTHLY', '2024-11-30', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.519418+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-14', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.52042+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-16', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.52136+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-15', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.522478+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-13', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.526944+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-14', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.528095+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-12', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.528825+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-13', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.529733+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-10', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.538962+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-09-11', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.530686+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{5}', '{1900}', '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.boards VALUES ('WEEKLY', '2024-11-12', 1798894873408238, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:13.531919+00', '01a2d67d-6b51-7cfe-b033-780df91b6382', '{8}', '{1.6367}', '\x22000004b6a3e60206809f49');
INSERT INTO public.boards_revision VALUES (true, 26);
INSERT INTO public.bucket_upkeep VALUES ('hour', 1798596000, 1798894874569833, 0);
INSERT INTO public.bucket_upkeep VALUES ('hour', 1798592400, 1798894874569833, 0);
INSERT INTO public.bucket_upkeep VALUES ('day', 20817, 1798894874569833, 1798894874569833);
INSERT INTO public.bucket_upkeep VALUES ('day', 20341, 1798894874569833, 1798894874569833);
INSERT INTO public.bucket_upkeep VALUES ('day', 20279, 1798894873791957, 1798894873791957);
INSERT INTO public.bucket_upkeep VALUES ('day', 20218, 1798894873595728, 1798894873595728);
INSERT INTO public.bucket_upkeep VALUES ('day', 20159, 1798894873189631, 1798894873189631);
INSERT INTO public.bucket_upkeep VALUES ('day', 20158, 1798894873189631, 1798894873189631);
INSERT INTO public.bucket_upkeep VALUES ('day', 20157, 1798894873189631, 1798894873189631);
INSERT INTO public.bucket_upkeep VALUES ('day', 20037, 1798894873189631, 1798894873189631);
INSERT INTO public.bucket_upkeep VALUES ('day', 19976, 1798894873135326, 1798894873135326);
INSERT INTO public.buckets VALUES ('day', 19976, 1798894873135326, 2000, 2000);
INSERT INTO public.buckets VALUES ('day', 20157, 1798894873189631, 8, 5);
INSERT INTO public.buckets VALUES ('day', 20158, 1798894873189631, 10, 9);
INSERT INTO public.buckets VALUES ('day', 20037, 1798894873189631, 2, 3);
INSERT INTO public.buckets VALUES ('day', 20159, 1798894873189631, 4, 2);
INSERT INTO public.buckets VALUES ('day', 20218, 1798894873595728, 5, 3);
INSERT INTO public.buckets VALUES ('day', 20279, 1798894873791957, 5, 3);
INSERT INTO public.buckets VALUES ('hour', 1798596000, 1798894874569833, 7, 0);
INSERT INTO public.buckets VALUES ('hour', 1798592400, 1798894886541076, 17, 0);
INSERT INTO public.buckets VALUES ('day', 20341, 1798894886541076, 5, 2);
INSERT INTO public.buckets VALUES ('day', 20342, 1798894886541076, 1, 0);
INSERT INTO public.buckets VALUES ('day', 20817, 1798894886541076, 25, 0);
INSERT INTO public.buckets VALUES ('hour', 1798599600, 1798894886541076, 1, 0);
INSERT INTO public.catalog_facts VALUES ('cap', '{1,2}', '\x0002ccd191d7e2d6faf631064361700402000a547261696c0404f8abfe80010c4865617274680602f7abfe80011c436c6f74686573203e20486174730802000431351004f8abfe80010a66616c7365');
INSERT INTO public.catalog_facts VALUES ('lamp', '{1,2}', '\x0002ccd191d7e2d6faf631084c616d700402000c48656172746806020008486f6d650802000434300e020008747275650e04f8abfe80010a66616c7365');
INSERT INTO public.catalog_facts VALUES ('pen', '{3}', '\x0206000650656e');
INSERT INTO public.catalog_facts VALUES ('mug', '{1,2}', '\x00008080a08884c6d783301c4d75672066726f6d204b61666b610002ccd1f1cede90a3f301064d75670004f8abfe8001144d75672c206c617267650402f7abfe80010c486561727468060200284b69746368656e203e20437570730a476966747308020006392e390804f8abfe80010831322e350a02f7abfe80013868747470733a2f2f73686f702e6578616d706c652f6d75672e706e67');
INSERT INTO public.catalog_facts VALUES ('secret', NULL, '\x0e008080a08884c6d783300874727565');
INSERT INTO public.catalog_facts VALUES ('tee', NULL, '\x00008080a08884c6d783300a3d54c3a9650400000a547261696c0600002c436c6f74686573203e205368697274730a47696674730800000432300a00003868747470733a2f2f73686f702e6578616d706c652f7465652e706e670e00000a66616c7365');
INSERT INTO public.catalog_facts VALUES ('tee-m', NULL, '\x04008080a08884c6d78330000c0000067465651000000874727565');
INSERT INTO public.catalog_facts VALUES ('tee-s', NULL, '\x0c008080a08884c6d78330067465651000000a66616c7365');
INSERT INTO public.changes OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-02 13:01:12.179199+00', 'command line, as root', 'weights', 'view=0.15,like=0.25,order=0.8,amount=0.0125,carryOver=0.2');
INSERT INTO public.changes OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 13:01:13.349163+00', 'command line, as root', 'block', 'postage');
INSERT INTO public.changes OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-02 13:01:13.351629+00', 'command line, as root', 'block', 'mug');
INSERT INTO public.changes OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-02 13:01:13.407695+00', 'command line, as root', 'unblock', 'mug');
INSERT INTO public.coverage VALUES (3, 'views', '2025-03-10', '2025-03-09 23:00:00+00', '2025-03-09 23:00:00+00');
INSERT INTO public.coverage VALUES (3, 'views', '2025-03-11', '2025-03-10 23:00:00+00', '2025-03-10 23:10:00+00');
INSERT INTO public.coverage VALUES (3, 'orders', '2025-03-11', '2025-03-11 00:00:00+00', '2025-03-11 00:00:00+00');
INSERT INTO public.coverage VALUES (3, 'orders', '2025-03-12', '2025-03-12 00:00:00+00', '2025-03-12 00:00:00+00');
INSERT INTO public.coverage VALUES (4, 'orders', '2024-09-10', '2024-09-10 03:00:00+00', '2024-09-10 03:00:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-03-11', '2025-03-10 15:00:00+00', '2025-03-11 01:00:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-03-10', '2025-03-10 01:00:00+00', '2025-03-10 14:59:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-03-12', '2025-03-12 01:00:00+00', '2025-03-12 01:00:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-05-10', '2025-05-10 01:00:00+00', '2025-05-10 01:00:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-07-10', '2025-07-10 01:00:00+00', '2025-07-10 01:00:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2026-12-30', '2026-12-30 01:15:00+00', '2026-12-30 03:15:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-09-10', '2025-09-10 01:00:00+00', '2025-09-10 06:00:00+00');
INSERT INTO public.coverage VALUES (0, 'views', '2025-09-11', '2025-09-11 06:00:00+00', '2025-09-11 06:00:00+00');
INSERT INTO public.daily_counts VALUES ('2026-12-30', 3, 8, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2026-12-30', 10, 7, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-09-10', 3, 1, 0, 1, 1037426, 1, 9.9);
INSERT INTO public.daily_counts VALUES ('2025-09-10', 4, 0, 1, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-09-10', 9, 1, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-09-10', 10, 0, 0, 1, 1612784, 2, 40);
INSERT INTO public.daily_counts VALUES ('2025-07-10', 3, 1, 0, 1, 1037426, 1, 9.9);
INSERT INTO public.daily_counts VALUES ('2025-07-10', 4, 0, 1, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-07-10', 9, 1, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-07-10', 10, 0, 0, 1, 1612784, 2, 40);
INSERT INTO public.daily_counts VALUES ('2025-05-10', 3, 1, 0, 1, 1037426, 1, 9.9);
INSERT INTO public.daily_counts VALUES ('2025-05-10', 4, 0, 1, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-05-10', 9, 1, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-05-10', 10, 0, 0, 1, 1612784, 2, 40);
INSERT INTO public.daily_counts VALUES ('2025-03-12', 1, 0, 0, 1, 1204120, 1, 15);
INSERT INTO public.daily_counts VALUES ('2025-03-12', 3, 0, 0, 1, 1037426, -1, -9.9);
INSERT INTO public.daily_counts VALUES ('2025-03-12', 4, 0, 0, 1, 602060, 2, 3);
INSERT INTO public.daily_counts VALUES ('2025-03-12', 6, 1, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-03-11', 1, 2, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-03-11', 2, 1, 0, 1, 1877947, 2, 74.5);
INSERT INTO public.daily_counts VALUES ('2025-03-11', 3, 0, 1, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-03-11', 4, 1, 1, 1, 845098, 4, 6);
INSERT INTO public.daily_counts VALUES ('2025-03-11', 7, 1, 0, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-03-11', 9, 0, 0, 1, 1785330, 3, 60);
INSERT INTO public.daily_counts VALUES ('2025-03-10', 2, 0, 2, 0, 0, 0, 0);
INSERT INTO public.daily_counts VALUES ('2025-03-10', 3, 2, 0, 1, 1487138, 3, 29.7);
INSERT INTO public.daily_counts VALUES ('2025-03-10', 10, 1, 0, 1, 1322219, 1, 20);
INSERT INTO public.daily_counts VALUES ('2025-03-10', 11, 0, 0, 1, 770852, 1, 4.9);
INSERT INTO public.daily_counts VALUES ('2024-11-10', 9, 0, 0, 1, 1612784, 2, 40);
INSERT INTO public.daily_counts VALUES ('2024-11-10', 10, 0, 0, 1, 1322219, 1, 20);
INSERT INTO public.daily_counts VALUES ('2024-09-10', 5, 0, 0, 2000, 24000000000, 2000, 2000000000000000);
INSERT INTO public.dead_letters OVERRIDING SYSTEM VALUE VALUES (1, 0, 'catalog-events', 'catalog-events/0@0', 'Kafka deleted offsets 0 to 0 before they were booked', '\x', NULL, NULL, true, '2027-01-02 13:01:11.467339+00');
INSERT INTO public.dead_letters OVERRIDING SYSTEM VALUE VALUES (2, 3, 'testdata/files/events.csv', 'testdata/files/events.csv:15', 'column "productId": productId is missing', '\x7b226576656e7454797065223a2250524f445543545f564945574544222c226f636375727265644174223a22323032352d30332d31325432303a30303a30302b30393a3030227d', NULL, NULL, false, '2027-01-02 13:01:13.008116+00');
INSERT INTO public.dead_letters OVERRIDING SYSTEM VALUE VALUES (3, 0, 'catalog-events', 'catalog-events/1@5', 'eventType is missing', '\x7b2274797065223a22747261636b222c226576656e74223a2250726f6475637420566965776564222c226d6573736167654964223a227365676d656e742d31222c2274696d657374616d70223a22323032352d30332d31325430333a30303a30305a222c2270726f70657274696573223a7b2270726f647563745f6964223a226c616d70227d7d', NULL, '2027-01-02 13:01:13.151+00', false, '2027-01-02 13:01:13.15337+00');
INSERT INTO public.dead_letters OVERRIDING SYSTEM VALUE VALUES (4, 0, 'catalog-events', 'catalog-events/0@7', 'userId is missing', '\x7b226576656e7454797065223a2250524f445543545f4c494b4544222c2270726f647563744964223a226d7567222c226f636375727265644174223a22323032352d30332d31322031303a3030227d', NULL, '2027-01-02 13:01:13.151+00', false, '2027-01-02 13:01:13.15337+00');
INSERT INTO public.import_files OVERRIDING SYSTEM VALUE VALUES (1, 1, 'testdata/files/catalog-1.csv', '\x8b9aa3da1cec18b80d948c9fe091b1374dfdc1e70153d0307098b9dd9b0312dc', 'done', 3, 0, 0, NULL, NULL);
INSERT INTO public.import_files OVERRIDING SYSTEM VALUE VALUES (2, 2, 'testdata/files/catalog-2.csv', '\x1bd03e9ac1bf41d726e05d61710cafbd831c2aca078e3e1a7ccb8cebb83b9c37', 'done', 3, 0, 0, NULL, NULL);
INSERT INTO public.import_files OVERRIDING SYSTEM VALUE VALUES (3, 3, 'testdata/files/events.csv', '\xe8eb45e31f7ece45b7d4ee99a15bff603950ba8e9681c362c4906a5d73fdc44c', 'done', 13, 1, 0, '["2025-03-09 23:00:00+00","2025-03-10 23:10:00+00"]', '["2025-03-11 00:00:00+00","2025-03-12 00:00:00+00"]');
INSERT INTO public.import_files OVERRIDING SYSTEM VALUE VALUES (4, 4, '-', '\xdc3b9bb0427e279c5a4cb15a190855d523c6227526ebc3ceb28e3fe39eb69e4d', 'done', 2000, 0, 0, NULL, '["2024-09-10 03:00:00+00","2024-09-10 03:00:00+00"]');
INSERT INTO public.imports OVERRIDING SYSTEM VALUE VALUES (1, 'products', NULL, NULL, '76fcca0a62bf72dc23a59e71be90757583d598584c885dc0a54ef0eb82a71c06', NULL, '2027-01-02 13:01:12.734362+00');
INSERT INTO public.imports OVERRIDING SYSTEM VALUE VALUES (2, 'products', NULL, NULL, '76fcca0a62bf72dc23a59e71be90757583d598584c885dc0a54ef0eb82a71c06', NULL, '2027-01-02 13:01:12.876745+00');
INSERT INTO public.imports OVERRIDING SYSTEM VALUE VALUES (3, 'events', NULL, NULL, '76fcca0a62bf72dc23a59e71be90757583d598584c885dc0a54ef0eb82a71c06', NULL, '2027-01-02 13:01:13.002939+00');
INSERT INTO public.imports OVERRIDING SYSTEM VALUE VALUES (4, 'events', NULL, NULL, 'a40a7d5e169fb9993ef1e0df1e48fa1f3e35a7c98095bb05e340dbec80de7511', NULL, '2027-01-02 13:01:13.117499+00');
INSERT INTO public.journal VALUES ('day', 20218, 1798894873595728, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.journal VALUES ('day', 20279, 1798894873791957, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.journal VALUES ('day', 20817, 1798894874569833, '\x0c101c0e');
INSERT INTO public.journal VALUES ('hour', 1798592400, 1798894874569833, '\x0c10');
INSERT INTO public.journal VALUES ('hour', 1798596000, 1798894874569833, '\x280e');
INSERT INTO public.journal VALUES ('day', 20341, 1798894874569833, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.journal VALUES ('hour', 1798592400, 1798894886541076, '\x1012');
INSERT INTO public.journal VALUES ('day', 20341, 1798894886541076, '\x0c020500011a00000089bc2301ffb418');
INSERT INTO public.journal VALUES ('day', 20342, 1798894886541076, '\x0802');
INSERT INTO public.journal VALUES ('day', 20817, 1798894886541076, '\x0c020412');
INSERT INTO public.journal VALUES ('hour', 1798599600, 1798894886541076, '\x0c02');
INSERT INTO public.ledger_head VALUES (true, 1798894886541076, 1798894873408238, 0, 1798894872179707, 'Asia/Tokyo', 'EUR', false, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}');
INSERT INTO public.ledger_versions VALUES (1798894873408238);
INSERT INTO public.ledger_versions VALUES (1798894873595728);
INSERT INTO public.ledger_versions VALUES (1798894873791957);
INSERT INTO public.ledger_versions VALUES (1798894874569833);
INSERT INTO public.ledger_versions VALUES (1798894886541076);
INSERT INTO public.likes VALUES ('ann', 3, 3, 1741648800000000000, true);
INSERT INTO public.likes VALUES ('ann', 4, 3, 1741648500000000000, true);
INSERT INTO public.likes VALUES ('ann', 3, 0, 1741568400000000000, true);
INSERT INTO public.likes VALUES ('bob', 2, 0, 1741568400000000000, true);
INSERT INTO public.likes VALUES ('bob', 8, 0, 1741741200000000000, false);
INSERT INTO public.likes VALUES ('eve', 2, 0, 1741568400000000000, true);
INSERT INTO public.likes VALUES ('user-2025-05-10', 4, 0, 1746838800000000000, true);
INSERT INTO public.likes VALUES ('user-2025-07-10', 4, 0, 1752109200000000000, true);
INSERT INTO public.likes VALUES ('user-2025-09-10', 4, 0, 1757484000000000000, false);
INSERT INTO public.order_facts VALUES ('in-file', '{3}', '\x0206020880c0d3ebc5eaf2ab30060090bf0506061c726566756e642d696e2d66696c65028080f5a6c6a581ac30f2ccef93140208020000b0ea01');
INSERT INTO public.order_facts VALUES ('cancelled', NULL, '\x020000048080e9e39bbad3ab30020080ea300400');
INSERT INTO public.order_facts VALUES ('cancelled-by-file', '{3}', '\x020000048080e1f8addffaab30020080ea300406');
INSERT INTO public.order_facts VALUES ('cancelled-early', NULL, '\x0400');
INSERT INTO public.order_facts VALUES ('in-both', '{3}', '\x0206020280809f98bc8df3ab300200e0a71202000000000200e0a712');
INSERT INTO public.order_facts VALUES ('plain', NULL, '\x020000068080a2acb7a0a7ab300600d0a0240200000e00020080b51802000002000200d0fd05');
INSERT INTO public.order_facts VALUES ('refunded', NULL, '\x0200000480809ac1c9c5ceab30040080d4610200000e00080080d461060010726566756e642d3100808092d6dbeaf5ab309ca0df9b1904120202000004000000b0db06');
INSERT INTO public.order_facts VALUES ('refunded-whole', NULL, '\x020000068080dfcc8f97d0ab300200f08a0c060010726566756e642d32008080d7e1a1bcf7ab300000');
INSERT INTO public.order_facts VALUES ('returned', NULL, '\x0200000680809cede78df9ab300301df9518');
INSERT INTO public.order_facts VALUES ('two-variants', NULL, '\x0200001280809dd0ede5ba8630040080ea300200000200020080b518');
INSERT INTO public.order_facts VALUES ('order-2025-05-10', NULL, '\x020000068080baa98bfa83be300200f08a0c0200000e00040080ea30');
INSERT INTO public.order_facts VALUES ('order-2025-07-10', NULL, '\x020000068080d2a6dfd3e0d0300200f08a0c0200000e00040080ea30');
INSERT INTO public.order_facts VALUES ('order-2025-09-10', NULL, '\x020000068080e2b8c5d2e4e3300200f08a0c0200000e00040080ea30060010726566756e642d33008080d0b6cbd488e430c89bf4e902021402020000');
INSERT INTO public.positions VALUES ('import:1', 0, 3, '', 0);
INSERT INTO public.positions VALUES ('import:2', 0, 3, '', 0);
INSERT INTO public.positions VALUES ('import:3', 0, 14, '', 0);
INSERT INTO public.positions VALUES ('import:4', 0, 2000, '', 0);
INSERT INTO public.positions VALUES ('order-events', 1, 4, '3OBlt11dtJm/wNEnCg9G4Q==', 0);
INSERT INTO public.positions VALUES ('order-events', 0, 6, '3OBlt11dtJm/wNEnCg9G4Q==', 0);
INSERT INTO public.positions VALUES ('catalog-events', 2, 15, 't/yCuwU3Qy1z3x4OLxUj9w==', 0);
INSERT INTO public.positions VALUES ('catalog-events', 0, 21, 't/yCuwU3Qy1z3x4OLxUj9w==', 0);
INSERT INTO public.positions VALUES ('catalog-events', 1, 19, 't/yCuwU3Qy1z3x4OLxUj9w==', 0);
INSERT INTO public.positions VALUES ('order-events', 2, 6, '3OBlt11dtJm/wNEnCg9G4Q==', 0);
INSERT INTO public.products VALUES (1, 'cap', 1798894872886988, 'Cap', 'Hearth', '{"Clothes > Hats"}', 15, NULL, NULL, false, false, false, false, DEFAULT);
INSERT INTO public.products VALUES (2, 'lamp', 1798894872886988, 'Lamp', 'Hearth', '{Home}', 40, NULL, NULL, false, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (4, 'pen', 1798894873019164, 'Pen', NULL, '{}', NULL, NULL, NULL, false, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (5, 'yacht', 1798894873135326, NULL, NULL, '{}', NULL, NULL, NULL, false, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (6, '42', 1798894873153613, NULL, NULL, '{}', NULL, NULL, NULL, false, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (7, 'secret', 1798894873153613, NULL, NULL, '{}', NULL, NULL, NULL, true, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (9, 'tee-m', 1798894873153613, NULL, NULL, '{}', NULL, NULL, 8, false, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (10, 'tee-s', 1798894873153613, NULL, NULL, '{}', NULL, NULL, 8, false, false, false, false, DEFAULT);
INSERT INTO public.products VALUES (8, 'tee', 1798894873153613, '=Tée', 'Trail', '{"Clothes > Shirts",Gifts}', 20, 'https://shop.example/tee.png', NULL, false, true, false, false, DEFAULT);
INSERT INTO public.products VALUES (11, 'postage', 1798894873349742, NULL, NULL, '{}', NULL, NULL, NULL, false, true, true, false, DEFAULT);
INSERT INTO public.products VALUES (3, 'mug', 1798894873408238, 'Mug, large', 'Hearth', '{"Kitchen > Cups",Gifts}', 12.5, 'https://shop.example/mug.png', NULL, false, true, false, false, DEFAULT);
INSERT INTO public.rooms VALUES ('drop', '{"closed": false, "paused": false, "opensAt": "2025-03-01T10:00:00+09:00", "capacity": 1, "maxWaiting": 50, "passSeconds": 900, "redirectUrl": "https://shop.example/checkout", "requireUser": false, "graceSeconds": 300, "admitPerSecond": 2.5}', 1798894872333, 1798894872333, NULL);
INSERT INTO public.rooms VALUES ('members', '{"closed": false, "paused": true, "opensAt": "2199-01-01T00:00:00Z", "capacity": 5, "maxWaiting": 250000, "passSeconds": 600, "requireUser": true, "graceSeconds": 60}', 1798894872402, 1798894872402, NULL);
INSERT INTO public.rooms VALUES ('sold-out', '{"closed": true, "paused": false, "capacity": 5, "maxWaiting": 250000, "passSeconds": 600, "requireUser": false, "graceSeconds": 60}', 1798894872523, 1798894872467, NULL);
INSERT INTO public.rooms VALUES ('deleted', '{"closed": false, "paused": false, "capacity": 5, "maxWaiting": 250000, "passSeconds": 600, "requireUser": false, "graceSeconds": 60}', 1798894872661, 1798894872577, '2027-01-02 13:01:12.659774+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-667e-7c29-bd90-27affe3ecfe2', 'plan', 'done', 1, 0, 0, NULL, '2027-01-02 13:01:12.229777+00', '2027-01-02 13:01:12.239354+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6b51-7cfe-b033-780df91b6382', 'plan', 'done', 1, 26, 0, NULL, '2027-01-02 13:01:13.457455+00', '2027-01-02 13:01:13.466096+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6b51-7cfe-b033-780df91b6382', 'build 16 boards, from the month 2025-03 back to the week ending 2024-11-12', 'done', 1, 89, 76, NULL, '2027-01-02 13:01:13.483889+00', '2027-01-02 13:01:13.534362+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6b51-7cfe-b033-780df91b6382', 'build 10 boards, from the week ending 2024-11-11 back to the week ending 2024-09-10', 'done', 1, 12, 10, NULL, '2027-01-02 13:01:13.480967+00', '2027-01-02 13:01:13.540701+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6c50-7b9e-bdf6-ce8ceebf20d9', 'plan', 'done', 1, 8, 0, NULL, '2027-01-02 13:01:13.707766+00', '2027-01-02 13:01:13.73379+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6c50-7b9e-bdf6-ce8ceebf20d9', 'build 8 boards, from the month 2025-05 back to the week ending 2025-05-10', 'failed', 1, 0, 0, 'publish month 2025-05: ERROR: new row for relation "boards" violates check constraint "held" (SQLSTATE 23514)', '2027-01-02 13:01:13.771058+00', '2027-01-02 13:01:13.785189+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6da6-78fa-be24-65bec743f782', 'plan', 'done', 1, 1, 0, NULL, '2027-01-02 13:01:14.098944+00', '2027-01-02 13:01:14.106022+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6db3-74ef-aa90-431bace404bc', 'plan', 'done', 1, 1, 0, NULL, '2027-01-02 13:01:14.103894+00', '2027-01-02 13:01:14.10662+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6da6-78fa-be24-65bec743f782', 'sum part 1', 'done', 1, 4, 4, NULL, '2027-01-02 13:01:14.143288+00', '2027-01-02 13:01:14.145774+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6db3-74ef-aa90-431bace404bc', 'sum part 1', 'done', 1, 4, 4, NULL, '2027-01-02 13:01:14.184181+00', '2027-01-02 13:01:14.187723+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6da6-78fa-be24-65bec743f782', 'stage', 'failed', 1, 4, 3, 'ERROR: new row for relation "staged_boards" violates check constraint "held" (SQLSTATE 23514)', '2027-01-02 13:01:14.212508+00', '2027-01-02 13:01:14.217003+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6db3-74ef-aa90-431bace404bc', 'stage', 'done', 1, 4, 3, NULL, '2027-01-02 13:01:14.23025+00', '2027-01-02 13:01:14.232879+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6db3-74ef-aa90-431bace404bc', 'publish', 'failed', 1, 3, 0, 'ERROR: new row for relation "boards" violates check constraint "held" (SQLSTATE 23514)', '2027-01-02 13:01:14.291439+00', '2027-01-02 13:01:14.293458+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6ef7-7d1d-8ef2-292b560bc637', 'plan', 'done', 1, 1, 0, NULL, '2027-01-02 13:01:14.406765+00', '2027-01-02 13:01:14.411343+00');
INSERT INTO public.run_steps VALUES ('01a2d67d-6ef7-7d1d-8ef2-292b560bc637', 'sum part 1', 'failed', 1, 0, 0, 'ERROR: new row for relation "staged_shards" violates check constraint "held" (SQLSTATE 23514)', '2027-01-02 13:01:14.437266+00', '2027-01-02 13:01:14.443181+00');
INSERT INTO public.runs VALUES ('01a2d67d-667e-7c29-bd90-27affe3ecfe2', 'test4dv4hx2xxkoj-refresh-rankings-ugya66aiia', 'RefreshRankings', 'stale and missing boards', 'done', NULL, '2027-01-02 13:01:12.228988+00', '2027-01-02 13:01:12.259304+00');
INSERT INTO public.runs VALUES ('01a2d67d-6b51-7cfe-b033-780df91b6382', 'test4dv4hx2xxkoj-first-refresh', 'RefreshRankings', 'stale and missing boards', 'done', NULL, '2027-01-02 13:01:13.456965+00', '2027-01-02 13:01:13.564437+00');
INSERT INTO public.runs VALUES ('01a2d67d-6c50-7b9e-bdf6-ce8ceebf20d9', 'test4dv4hx2xxkoj-refresh', 'RefreshRankings', 'stale and missing boards', 'running', NULL, '2027-01-02 13:01:13.706945+00', NULL);
INSERT INTO public.runs VALUES ('01a2d67d-6da6-78fa-be24-65bec743f782', 'test4dv4hx2xxkoj-weekly', 'WeeklyRanking', 'week ending 2025-07-10', 'running', NULL, '2027-01-02 13:01:14.08904+00', NULL);
INSERT INTO public.runs VALUES ('01a2d67d-6db3-74ef-aa90-431bace404bc', 'test4dv4hx2xxkoj-monthly', 'MonthlyRanking', 'month 2025-07', 'running', NULL, '2027-01-02 13:01:14.103529+00', NULL);
INSERT INTO public.runs VALUES ('01a2d67d-6ef7-7d1d-8ef2-292b560bc637', 'test4dv4hx2xxkoj-weekly-planned', 'WeeklyRanking', 'week ending 2025-07-11', 'running', NULL, '2027-01-02 13:01:14.406304+00', NULL);
INSERT INTO public.schema_migrations VALUES (1, 0, true, '2027-01-02 13:01:11.154914');
INSERT INTO public.schema_migrations VALUES (2, 1, true, '2027-01-02 13:01:11.157755');
INSERT INTO public.schema_migrations VALUES (3, 2, true, '2027-01-02 13:01:11.217234');
INSERT INTO public.schema_migrations VALUES (4, 3, true, '2027-01-02 13:01:11.219387');
INSERT INTO public.schema_migrations VALUES (5, 4, true, '2027-01-02 13:01:11.220197');
INSERT INTO public.segments VALUES ('day', 20159, 0, '\x06000002b0fe920102e0a7120a000002e4d17e01ef8a0c0600000298bf4904e0d4030802');
INSERT INTO public.segments VALUES ('day', 20158, 0, '\x040406020002f69ee50104d0f85a05000206020202d4946708c0a9070c020a000002e4f7d90106809f49');
INSERT INTO public.segments VALUES ('day', 20157, 0, '\x09000406040002c4c4b50106d0a0241e020002d6b3a1010280b51806000002c88c5e02d0fd05');
INSERT INTO public.segments VALUES ('day', 20037, 0, '\x26000002e0efc4010480ea3006000002d6b3a1010280b518');
INSERT INTO public.segments VALUES ('day', 19976, 0, '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.segments VALUES ('day', 20218, 0, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.segments VALUES ('day', 20279, 0, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.segments VALUES ('day', 20817, 0, '\x0c101c0e');
INSERT INTO public.segments VALUES ('day', 20341, 0, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.segments VALUES ('hour', 1798596000, 0, '\x280e');
INSERT INTO public.segments VALUES ('hour', 1798592400, 0, '\x0c10');
INSERT INTO public.source_counts OVERRIDING SYSTEM VALUE VALUES (1, 3, 'day', 20157, '\x0c02');
INSERT INTO public.source_counts OVERRIDING SYSTEM VALUE VALUES (2, 3, 'day', 20158, '\x04040e020002d4946708c0a907');
INSERT INTO public.source_counts OVERRIDING SYSTEM VALUE VALUES (3, 3, 'day', 20159, '\x0e000002e4d17e02f08a0c');
INSERT INTO public.source_counts OVERRIDING SYSTEM VALUE VALUES (4, 4, 'day', 19976, '\x170000a01f80c097e8b201a01f808080bda282a38e2b02');
INSERT INTO public.staged_boards VALUES ('MONTHLY', '2025-07-31', 1798894873791957, 100, true, 1, '{"like": 0.25, "view": 0.15, "order": 0.8, "amount": 0.0125, "carryOver": 0.2}', '2027-01-02 13:01:14.231197+00', '01a2d67d-6db3-74ef-aa90-431bace404bc', '{8,3,4}', '{0.9702,0.963,0.25}', '\x0e020002e4d17e02f08a0c05000212020002e0efc4010480ea30');
INSERT INTO public.staged_shards VALUES ('01a2d67d-6da6-78fa-be24-65bec743f782', 1798894873791957, 0, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.staged_shards VALUES ('01a2d67d-6db3-74ef-aa90-431bace404bc', 1798894873791957, 0, '\x0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30');
INSERT INTO public.view_ids VALUES ('view-in-both', 3, '2027-01-02 13:01:13.008116+00');
INSERT INTO public.view_ids VALUES ('view-in-file', 3, '2027-01-02 13:01:13.008116+00');
INSERT INTO public.view_ids VALUES ('view-in-kafka', 0, '2027-01-02 13:01:13.15337+00');
INSERT INTO public.view_repeats VALUES ('view-in-both', 0, 3, 1, 20158, 0);
SELECT pg_catalog.setval('public.changes_id_seq', 4, true);
SELECT pg_catalog.setval('public.dead_letters_id_seq', 4, true);
SELECT pg_catalog.setval('public.import_files_source_seq', 4, true);
SELECT pg_catalog.setval('public.imports_id_seq', 4, true);
SELECT pg_catalog.setval('public.schema_migrations_id_seq', 5, true);
SELECT pg_catalog.setval('public.source_counts_id_seq', 4, true);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_keys_head
    ADD CONSTRAINT api_keys_head_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.boards
    ADD CONSTRAINT boards_pkey PRIMARY KEY (period, last_day);
ALTER TABLE ONLY public.boards_revision
    ADD CONSTRAINT boards_revision_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.bucket_upkeep
    ADD CONSTRAINT bucket_upkeep_pkey PRIMARY KEY (grain, slot);
ALTER TABLE ONLY public.buckets
    ADD CONSTRAINT buckets_pkey PRIMARY KEY (grain, slot);
ALTER TABLE ONLY public.catalog_facts
    ADD CONSTRAINT catalog_facts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.coverage
    ADD CONSTRAINT coverage_pkey PRIMARY KEY (source, kind, day);
ALTER TABLE ONLY public.daily_counts
    ADD CONSTRAINT daily_counts_pkey PRIMARY KEY (day, product);
ALTER TABLE ONLY public.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.import_files
    ADD CONSTRAINT import_files_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (grain, slot, version);
ALTER TABLE ONLY public.ledger_head
    ADD CONSTRAINT ledger_head_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.ledger_versions
    ADD CONSTRAINT ledger_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.likes
    ADD CONSTRAINT likes_pkey PRIMARY KEY (user_id, product, source);
ALTER TABLE ONLY public.order_facts
    ADD CONSTRAINT order_facts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.positions
    ADD CONSTRAINT positions_pkey PRIMARY KEY (stream, partition);
ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_id_key UNIQUE (id);
ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.run_steps
    ADD CONSTRAINT run_steps_pkey PRIMARY KEY (run_id, name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (grain, slot, shard);
ALTER TABLE ONLY public.source_counts
    ADD CONSTRAINT source_counts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.staged_boards
    ADD CONSTRAINT staged_boards_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.staged_shards
    ADD CONSTRAINT staged_shards_pkey PRIMARY KEY (run_id, version, shard);
ALTER TABLE ONLY public.view_ids
    ADD CONSTRAINT view_ids_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.view_repeats
    ADD CONSTRAINT view_repeats_pkey PRIMARY KEY (id, source);
CREATE INDEX catalog_facts_sources_idx ON public.catalog_facts USING gin (sources) WHERE (sources IS NOT NULL);
CREATE INDEX dead_letters_source_idx ON public.dead_letters USING btree (source) WHERE (source <> 0);
CREATE INDEX import_files_digest_idx ON public.import_files USING btree (digest);
CREATE INDEX import_files_import_idx ON public.import_files USING btree (import);
CREATE INDEX likes_source_idx ON public.likes USING btree (source) WHERE (source <> 0);
CREATE INDEX order_facts_sources_idx ON public.order_facts USING gin (sources) WHERE (sources IS NOT NULL);
CREATE INDEX products_parent_idx ON public.products USING btree (parent) WHERE (parent IS NOT NULL);
CREATE INDEX products_version_idx ON public.products USING btree (version);
CREATE INDEX runs_started_at_idx ON public.runs USING btree (started_at);
CREATE INDEX source_counts_grain_slot_idx ON public.source_counts USING btree (grain, slot);
CREATE INDEX source_counts_source_idx ON public.source_counts USING btree (source);
CREATE INDEX view_ids_seen_at_idx ON public.view_ids USING brin (seen_at);
CREATE INDEX view_repeats_product_day_idx ON public.view_repeats USING btree (product, day);
CREATE INDEX view_repeats_repeats_source_idx ON public.view_repeats USING btree (repeats, source);
CREATE TRIGGER advance_head AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.api_keys FOR EACH STATEMENT EXECUTE FUNCTION public.advance_api_keys_head();
ALTER TABLE ONLY public.import_files
    ADD CONSTRAINT import_files_import_fkey FOREIGN KEY (import) REFERENCES public.imports(id);
ALTER TABLE ONLY public.run_steps
    ADD CONSTRAINT run_steps_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.staged_boards
    ADD CONSTRAINT staged_boards_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.staged_shards
    ADD CONSTRAINT staged_shards_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
