description: Segment track calls of the e-commerce spec (V2), alone or in a batch

each: batch
types:
  Product Viewed: PRODUCT_VIEWED
  Product Added to Wishlist: PRODUCT_LIKED
  Product Removed from Wishlist: PRODUCT_UNLIKED
  Order Completed: ORDER_CREATED
  Order Cancelled: ORDER_CANCELLED
  Order Refunded: ORDER_REFUNDED
  "*": skip
fields:
  eventType: event
  eventId: messageId
  occurredAt: [timestamp, originalTimestamp]
  userId: [userId, anonymousId]
  productId: [properties.product_id, properties.sku]
  orderId: properties.order_id
  # Only where money counts: a visitor may look at prices in any currency.
  currency: {from: properties.currency, when: {from: event, is: [Order Completed, Order Refunded]}}
  # A refund with an amount and no products may be partial, so it is rejected.
  amount: [properties.total, properties.revenue]
items:
  each: properties.products
  productId: [product_id, sku]
  quantity: quantity
  unitPrice: price
additions:
  # Order Cancelled repeats the order's products, with or without their quantities.
  wholeCancels: true
  types:
    Product Added: PRODUCT_CARTED
  fields:
    visitorId: anonymousId
    # A call from a server does not say where the shopper was.
    segment.channel:
      - {value: web, when: {from: [context.channel, channel], is: browser}}
      - {value: app, when: {from: [context.channel, channel], is: mobile}}
