package event

// Field is a field that an event can have.
type Field uint8

// The fields. Those of an item come first, and those of the catalog last.
const (
	ProductID Field = iota
	Quantity
	FinalAmount
	UnitPrice
	Discount
	Currency
	Amount // counts for nothing; read only to refuse a partial refund that would be taken for a whole one

	EventType
	EventID
	OccurredAt
	UserID
	VisitorID
	OrderID
	LineID
	PlacedAt
	Segment

	ProductName
	BrandName
	Categories
	Price
	ImageURL
	ParentID
	Hidden
	InStock
	URL
	LaunchedAt
	Attributes

	FieldCount
	itemFieldCount = EventType
)

var fieldNames = [FieldCount]string{
	"productId", "quantity", "finalAmount", "unitPrice", "discount", "currency", "amount",
	"eventType", "eventId", "occurredAt", "userId", "visitorId", "orderId", "lineId", "placedAt", "segment",
	"productName", "brandName", "categories", "price", "imageUrl", "parentId", "hidden", "inStock", "url", "launchedAt", "attributes",
}

// fieldsByLength is faster than a map would be, and every key of every event is looked up.
var fieldsByLength = func() (fields [16][]Field) {
	for field, name := range fieldNames {
		fields[len(name)] = append(fields[len(name)], Field(field))
	}
	return fields
}()

func (f Field) String() string { return fieldNames[f] }

// OfItem reports whether an item can have the field.
func (f Field) OfItem() bool { return f < itemFieldCount }

// FieldNamed returns the field with that JSON name.
func FieldNamed(name string) (Field, bool) {
	for _, field := range fieldsByLength[len(name)%len(fieldsByLength)] {
		if fieldNames[field] == name {
			return field, true
		}
	}
	return 0, false
}

// Form is how a source spelled a value.
type Form uint8

// The forms of value.
const (
	Absent Form = iota
	Null
	Text
	Number
	Bool
	Nested // a JSON object or array, as its raw text
)

// Value is a field as its source gave it, not yet checked.
type Value struct {
	Kind Form
	Text string
}

// Blank reports whether v is absent, null or the empty text.
func (v Value) Blank() bool { return v.Text == "" }

// Draft is an event as its source gave it, not yet checked.
type Draft struct {
	Values [FieldCount]Value
	// Items are the lines of an order or a refund. While they are nil, Values may hold one line.
	Items []DraftItem
	// Categories are paths that the source has already split, beside any in Values.
	Categories []string
	// Labels are values of the segment that the source gave one by one. They outrank those in Values.
	Labels []DraftLabel
}

// DraftLabel is one name and value of a segment.
type DraftLabel struct {
	Name  string
	Value Value
}

// DraftItem holds the fields for which OfItem is true.
type DraftItem [itemFieldCount]Value
