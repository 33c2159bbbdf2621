description: Shopify's orders export (CSV)

aliases:
  Cancelled at: Canceled at
optional: [Currency, Cancelled at, Financial Status, Lineitem name]
# Only the first row of an order has the order's own fields.
group: Name
fields:
  orderId: Name
  occurredAt: {from: Created at, first: true}
  # The export has no product id. shopify-products knows a variant without a SKU by this name too.
  productId: [{from: Lineitem sku, strip: "'"}, {from: Lineitem name, shorten: true}]
  productName: Lineitem name
  quantity: Lineitem quantity
  unitPrice: Lineitem price
  currency: {from: Currency, first: true}
events:
  - fields:
      eventType: {value: ORDER_CREATED}
  # A cancel is dated as its order, so that --from and --until keep the two together.
  - when: Cancelled at
    fields:
      eventType: {value: ORDER_CANCELLED}
  # The export does not say which lines a partial refund was for; a full one withdraws the order.
  - when: [{from: Financial Status, is: [refunded, voided]}, {from: Cancelled at, is: ""}]
    fields:
      eventType: {value: ORDER_CANCELLED}
additions:
  wholeCancels: true
  optional: [Lineitem discount, Discount Amount]
  fields:
    discount: Lineitem discount
  notes:
    "partly refunded: all units count, since the export does not name the refunded lines": {from: Financial Status, is: partially_refunded}
    "not paid, and counted as sold": {from: Financial Status, is: [pending, expired]}
    "with a Discount Amount: only Lineitem discount is taken off": {from: Discount Amount, positive: true}
