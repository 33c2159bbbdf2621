extends: debezium
fields:
  eventType: {value: PRODUCT_UPDATED}
  productId: row.sku
  productName: row.name
  categories: row.category
  price: {from: row.price, base64Scale: 2}
