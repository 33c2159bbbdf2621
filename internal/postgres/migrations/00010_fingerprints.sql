-- +goose Up

-- The ids and visitors of the views of each clock hour, packed; see ledger/seen.go.
create table fingerprints (
    hour    bigint   not null,
    page    smallint not null, -- -1 for a row with prints of any page
    source  integer  not null,
    version bigint   not null,
    seen_at timestamptz not null default now(),
    prints  bytea    not null
);
create index on fingerprints (hour, page);
create index on fingerprints (hour, version);
create index on fingerprints (source) where source <> 0;
create index on fingerprints using brin (seen_at);
alter table fingerprints alter prints set storage external;

alter table ledger_head
    add fingerprint_deletions bigint not null default 0, -- rises when some are deleted, so that processes drop their copies
    add hourless_ids_until    timestamptz;               -- view_ids up to this time are format 1's, and hold for any hour
update ledger_head set hourless_ids_until = now() where exists (select from view_ids);

-- A repeat keeps what the file had already brought: its id in view_ids, or its prints.
alter table view_repeats drop constraint view_repeats_pkey, add prints bytea not null default '';
