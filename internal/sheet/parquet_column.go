package sheet

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetColumn reads one column, a page at a time.
type parquetColumn struct {
	place         int
	leaf          *parquet.Column
	typeName      string
	spell         func(parquet.Value) string // nil for a type that is not read
	numeric, list bool

	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	buffer [256]parquet.Value
	unread []parquet.Value
}

func newParquetColumn(field *parquet.Column, place int) *parquetColumn {
	c := &parquetColumn{place: place, leaf: field}
	// Writers wrap the elements of a list in up to two groups.
	for len(c.leaf.Columns()) == 1 {
		c.leaf = c.leaf.Columns()[0]
	}
	_, isMap := annotationOf(field).(*format.MapType)
	switch c.list = c.leaf.MaxRepetitionLevel() > 0; {
	case isMap:
		c.typeName = "map"
	case !c.leaf.Leaf() && !c.list:
		c.typeName = field.Type().String()
	case !c.leaf.Leaf() || c.leaf.MaxRepetitionLevel() > 1:
		c.typeName = "list of structs or lists"
	default:
		c.typeName = c.leaf.Type().String()
		c.spell, c.numeric = speller(c.leaf)
	}
	return c
}

func annotationOf(column *parquet.Column) format.LogicalTypeValue {
	if logical := column.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// cell returns the next row's value, and a list as a JSON array.
func (c *parquetColumn) cell(maxBytes int) (string, error) {
	if err := c.fill(); errors.Is(err, io.EOF) {
		return "", io.ErrUnexpectedEOF
	} else if err != nil {
		return "", err
	}
	if !c.list {
		return c.take(), nil
	}
	var elements []string
	for size := 0; size <= maxBytes; {
		element := c.take()
		if size += len(element) + len(`"",`); element != "" {
			elements = append(elements, element)
		}
		if err := c.fill(); err != nil && !errors.Is(err, io.EOF) {
			return "", err
		} else if err == nil && c.unread[0].RepetitionLevel() > 0 {
			continue
		}
		if elements == nil {
			return "", nil
		}
		array, err := json.Marshal(elements)
		return string(array), err
	}
	return "", errRowTooLong
}

func (c *parquetColumn) take() string {
	value := c.unread[0]
	if c.unread = c.unread[1:]; value.IsNull() {
		return ""
	}
	return c.spell(value)
}

// fill makes sure of an unread value, or returns io.EOF at the end of the row group.
func (c *parquetColumn) fill() (err error) {
	for len(c.unread) == 0 {
		if c.values == nil {
			c.release()
			if c.page, err = c.pages.ReadPage(); err != nil {
				return err
			}
			c.values = c.page.Values()
		}
		count, err := c.values.ReadValues(c.buffer[:])
		if c.unread = c.buffer[:count]; errors.Is(err, io.EOF) {
			c.values = nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *parquetColumn) release() {
	if c.page != nil {
		parquet.Release(c.page)
	}
	c.page, c.values, c.unread = nil, nil, nil
}

func (c *parquetColumn) close() error {
	c.release()
	return c.pages.Close()
}
