description: a Google Merchant Center product feed (text or a workbook), with English attribute names

optional: [item_group_id, brand, product_type, google_product_category, price, sale_price, sale_price_effective_date, link, image_link, availability]
only:
  sale_price: {from: sale_price_effective_date, time: current}
# A feed also has costs, lowest prices and campaign labels. The catalog is public, so none of them is read.
fields:
  eventType: {value: PRODUCT_UPDATED}
  productId: id
  parentId: item_group_id
  productName: title
  brandName: brand
  categories:
    - {from: product_type, split: "\n"}
    # Google's category may be a bare number, which says nothing to a shopper.
    - {from: google_product_category, split: "\n", when: {from: google_product_category, contains: [a, e, i, o, u, ">"]}}
  price: [sale_price, price]
  url: link
  imageUrl: image_link
  inStock:
    - {value: "true", when: {from: availability, is: [in_stock, in stock, preorder, backorder]}}
    - {value: "false", when: {from: availability, is: [out_of_stock, out of stock]}}
    - availability # the rules reject any other value
