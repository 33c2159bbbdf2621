extends: debezium
types:
  cancelled: ORDER_CANCELLED
  "*": ORDER_UPDATED
fields:
  eventType: row.status
  orderId: row.id
  placedAt: row.created_at
