description: Amazon Seller Central's All Orders report (text)

aliases:
  quantity: quantity-purchased
optional: [item-status, sales-channel, product-name, currency, item-promotion-discount]
# Amazon only ships these for another shop, whose own export has them.
unless: {from: sales-channel, prefix: Non-Amazon}
wholeCancels: true
discountFromTotal: true
fields:
  orderId: amazon-order-id
  # A cancel too is dated as its order, so that --from and --until keep the two together.
  occurredAt: purchase-date
events:
  - when: {from: order-status, not: &cancelled [Cancelled, Canceled]}
    fields:
      eventType: {value: ORDER_CREATED}
      productId: sku
      productName: product-name
      # A cancelled line may keep its quantity and price. It is no cancel of the product, which another line may have sold.
      quantity: [&none {value: "0", when: {from: item-status, is: *cancelled}}, quantity]
      # The price is that of all the line's units.
      finalAmount: [*none, item-price]
      discount: [*none, item-promotion-discount]
      currency: currency
  - when: {from: order-status, is: *cancelled}
    fields:
      eventType: {value: ORDER_CANCELLED}
notes:
  "cancelled in an order that stands, and counted as no unit": [{from: item-status, is: *cancelled}, {from: order-status, not: *cancelled}]
  "pending, and counted as sold": {from: order-status, is: Pending}
