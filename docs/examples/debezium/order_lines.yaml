extends: debezium
fields:
  eventType: {value: ORDER_LINE_UPDATED}
  orderId: row.order_id
  lineId: row.id
  productId: row.sku
  quantity: row.quantity
  finalAmount: {from: row.total, base64Scale: 2}
