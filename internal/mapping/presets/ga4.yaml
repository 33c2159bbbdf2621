description: Google Analytics 4 e-commerce events, as Measurement Protocol requests or BigQuery export rows

each: events
types:
  view_item: PRODUCT_VIEWED
  add_to_wishlist: PRODUCT_LIKED
  purchase: ORDER_CREATED
  refund: ORDER_REFUNDED
  "*": skip
fields:
  eventType: &name [name, event_name]
  # GA4 gives a refund no id, so one is made of all that it says.
  eventId:
    join: [., $.timestamp_micros]
    digest: true
    when: {from: *name, is: refund}
  occurredAt: [timestamp_micros, params.timestamp_micros, $.timestamp_micros, event_timestamp]
  userId: [$.user_id, $.client_id, $.app_instance_id, user_pseudo_id]
  orderId: [params.transaction_id, ecommerce.transaction_id]
  # Only where money counts: a visitor may look at prices in any currency.
  currency:
    - {from: params.currency, when: &money {from: *name, is: [purchase, refund]}}
    - {from: 'event_params.#(key=="currency").value.string_value', when: *money}
  # A refund with a value and no items may be partial, so it is rejected.
  amount: [params.value, ecommerce.refund_value]
items:
  each: [params.items, items]
  productId: [item_id, item_name]
  quantity: quantity
  unitPrice: price # GA4's price is after the item's discount
additions:
  blank: (not set)
  types:
    add_to_cart: PRODUCT_CARTED
  fields:
    visitorId: [$.client_id, $.app_instance_id, user_pseudo_id]
    # geo.country is no market: it is where the visitor's address seems to be, and has some 250 values.
    segment.channel:
      - {value: web, when: {from: platform, is: WEB}}
      - {value: app, when: {from: platform, is: [IOS, ANDROID]}}
      - {value: app, when: $.app_instance_id}
      - {value: web, when: $.client_id}
