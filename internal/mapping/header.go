package mapping

import "github.com/shelfrank/shelfrank/internal/event"

// OwnShapeHeader marks a Kafka record that is in shelfrank's own shape, whatever its topic's mapping.
const OwnShapeHeader = event.OwnShapeHeader

// RejectedHeader holds the reason why HTTP ingest rejected a record, which is only to be kept as a dead letter.
const RejectedHeader = "shelfrank-rejected"

// ShopHeader marks a record that was posted to one shop's API, and holds that shop's namespace, which may be empty.
// Other shops that read the topic skip the record.
const ShopHeader = "shelfrank-shop"
