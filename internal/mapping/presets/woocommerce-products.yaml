description: WooCommerce's product export (CSV)

optional: [ID, Published, Visibility in catalog, "In stock?", Sale price, Regular price, Categories, Brands, Images, Parent]
fields:
  eventType: {value: PRODUCT_UPDATED}
  productId: [SKU, ID]
  productName: Name
  brandName: {from: Brands, split: ","}
  categories: {from: Categories, split: ","}
  price: [Sale price, Regular price]
  imageUrl: {from: Images, split: ","}
  parentId:
    - {from: Parent, when: {from: Parent, prefix: "id:"}, strip: "id:", lookup: ID}
    - Parent
  hidden:
    - {value: "true", when: {from: Published, not: ["", "1", "1.0", "1,0", "true"]}}
    - {value: "true", when: {from: Visibility in catalog, is: [hidden, search]}}
    - {value: "false", when: {from: [Published, Visibility in catalog]}}
  inStock: {from: "In stock?", translate: {backorder: "true"}}
additions:
  unescape: true
  aliases:
    Visibility in catalog: Visibility in catalogue
  optional: [External URL, Date sale price starts, Date sale price ends]
  only:
    Sale price: [{from: Date sale price starts, time: past}, {from: Date sale price ends, time: future}]
  fields:
    # Only a product that is sold elsewhere has a link in the export.
    url: External URL
