package mapping

// OwnShapeHeader marks a Kafka record that is in shelfrank's own shape, whatever its topic's mapping.
const OwnShapeHeader = "shelfrank-own-shape"
