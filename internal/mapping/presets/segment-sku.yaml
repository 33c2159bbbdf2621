description: As segment, but a product goes by its SKU, as in a Shopify or WooCommerce catalog

extends: segment
fields:
  productId: [properties.sku, properties.product_id]
items:
  productId: [sku, product_id]
