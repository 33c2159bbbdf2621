description: Shopify's products export (CSV), with the old or the new headers

aliases:
  Handle: URL handle
  Published: Published on online store
  Variant SKU: SKU
  Variant Price: Price
  Variant Inventory Tracker: Inventory tracker
  Variant Inventory Qty: Inventory quantity
  Variant Inventory Policy: Continue selling when out of stock
  Image Src: Product image URL
  Variant Image: Variant image URL
optional:
  [Vendor, Product Category, Type, Published, Status, Option1 Value, Option2 Value, Option3 Value, Variant SKU, Variant Price,
   Variant Inventory Tracker, Variant Inventory Qty, Variant Inventory Policy, Image Src, Variant Image]
group: Handle
fields:
  eventType: {value: PRODUCT_UPDATED}
events:
  # The first row of a handle describes the product.
  - when: Title
    fields:
      productId: &handle {from: Handle, shorten: true}
      productName: Title
      brandName: Vendor
      categories: {join: [{from: Product Category, translate: {Uncategorized: ""}}, Type], with: "\n", split: "\n"}
      price: Variant Price
      imageUrl: Image Src
      hidden:
        - {value: "true", when: {from: Status, is: [draft, archived, unlisted]}}
        - {value: "true", when: {from: Published, is: "false"}}
        - {value: "false", when: {from: [Status, Published]}}
  # Every row is a variant, except one that only adds an image.
  - when: {from: [Variant SKU, Variant Price, Option1 Value]}
    fields:
      productId:
        - {from: Variant SKU, strip: "'"}
        - join: &line-item-name
            - {from: Title, first: true}
            - {join: [{from: Option1 Value, translate: {Default Title: ""}}, Option2 Value, Option3 Value], with: " / "}
          with: " - "
          shorten: true
      parentId: *handle
      productName: {join: *line-item-name, with: " - "}
      price: Variant Price
      imageUrl: Variant Image
      inStock:
        - {value: "true", when: {from: Variant Inventory Tracker, is: ""}}
        - {value: "true", when: {from: Variant Inventory Policy, is: [continue, "true"]}}
        - {value: "true", when: {from: Variant Inventory Qty, positive: true}}
        # A shop with several locations exports no quantity.
        - {value: "false", when: Variant Inventory Qty}
additions:
  fields:
    # The export does not name the shop's domain.
    url: {join: [{value: /products/}, Handle], when: Handle}
