package mapping

// RejectedHeader holds the reason why HTTP ingest rejected a record, which is only to be kept as a dead letter.
const RejectedHeader = "shelfrank-rejected"

// ShopHeader marks a record that was posted to one shop's API, and holds that shop's namespace, which may be empty.
// Other shops that read the topic skip the record.
const ShopHeader = "shelfrank-shop"
