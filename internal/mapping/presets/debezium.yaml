description: The base for Debezium's change events of a plain table; extend it with the table's columns, as row.NAME

# row is the row after the change, or the row that was deleted. A delete takes back what its row gave.
envelope: debezium
fields:
  occurredAt: changedAt
