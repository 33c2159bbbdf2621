-- +goose Up

-- The settings of waiting rooms. Their lines live in Redis.
CREATE TABLE rooms (
    name       text COLLATE "C" PRIMARY KEY,
    settings   jsonb  NOT NULL,
    -- Rises with every change, so that Redis never goes back to older settings.
    -- It follows the clock, in milliseconds, to keep rising after a restored backup.
    version    bigint NOT NULL,
    -- The version at which the room was made. It tells a room from an earlier one of its name.
    created    bigint NOT NULL,
    -- A deleted room stays for a while, so that it is also removed from a Redis that missed the deletion.
    deleted_at timestamptz
);

-- +goose Down
DROP TABLE rooms;
