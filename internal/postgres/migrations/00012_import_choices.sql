-- +goose Up

-- An interrupted import goes on as it began, whatever flags the next run has.
alter table imports add replaces boolean not null default false;

alter table import_files
    add order_prefix text not null default '',
    -- Known before anything is booked, so two imports that start together cannot both take the last room.
    add segments text[];
