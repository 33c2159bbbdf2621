description: CloudEvents 1.0, structured or with ce_ Kafka headers, whose JSON data has shelfrank's fields

unwrap: [data]
rest: [{from: data, when: specversion}, .]
types:
  "*product.viewed": PRODUCT_VIEWED
  "*product.liked": PRODUCT_LIKED
  "*product.unliked": PRODUCT_UNLIKED
  "*product.updated": PRODUCT_UPDATED
  "*order.created": ORDER_CREATED
  "*order.cancelled": ORDER_CANCELLED
  "*order.expired": ORDER_EXPIRED
  "*order.refunded": ORDER_REFUNDED
fields:
  eventType: [{header: ce_type}, {from: type, when: specversion}]
  occurredAt: [{header: ce_time}, {from: time, when: specversion}]
  # An id is unique only within its source.
  eventId:
    - {join: [{header: ce_source}, {header: ce_id}], with: " ", digest: true, when: {from: {header: ce_id}}}
    - {join: [source, id], with: " ", digest: true, when: [specversion, id]}
additions:
  types:
    "*product.carted": PRODUCT_CARTED
