description: Debezium's outbox event router, or the outbox table's own change events, whose payload has shelfrank's fields

# The payload column is a string unless table.expand.json.payload is set,
# and Kafka Connect wraps it in a schema unless schemas.enable is false.
unwrap: [., payload, payload.payload, after.payload, payload.after.payload]
rest: [after.payload, payload.after.payload, {from: payload, when: schema}, .]
# Removing a row from the outbox is no event.
when: {from: [op, payload.op], not: [d, t]}
types:
  ProductViewed: PRODUCT_VIEWED
  ProductLiked: PRODUCT_LIKED
  ProductUnliked: PRODUCT_UNLIKED
  ProductUpdated: PRODUCT_UPDATED
  OrderCreated: ORDER_CREATED
  OrderCancelled: ORDER_CANCELLED
  OrderExpired: ORDER_EXPIRED
  OrderRefunded: ORDER_REFUNDED
fields:
  # The router sends the type only with table.fields.additional.placement=type:header:eventType.
  eventType: [{header: eventType}, {header: type}, after.type, payload.after.type]
  eventId: [{header: id}, after.id, payload.after.id]
additions:
  types:
    ProductCarted: PRODUCT_CARTED
