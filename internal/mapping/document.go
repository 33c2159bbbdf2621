package mapping

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// document is the content of a mapping file. docs/mappings.md describes each key.
type document struct {
	Description string `json:"-"`
	Extends     string `json:"-"`

	Envelope envelope `json:",omitempty"`

	Unwrap []string `json:",omitempty"`
	Each   source   `json:",omitempty"`
	Rest   source   `json:",omitempty"`

	Aliases  map[string]texts `json:",omitempty"`
	Optional []string         `json:",omitempty"`
	Group    string           `json:",omitempty"`

	When   conditions        `json:",omitempty"`
	Types  map[string]string `json:",omitempty"`
	Fields map[string]source `json:",omitempty"`
	Items  map[string]source `json:",omitempty"`
	Events []rule            `json:",omitempty"`

	Additions *additions `json:",omitempty"`

	Unless      conditions `json:",omitempty"`
	conventions `yaml:",inline"`
}

// conventions are the rules of a source that hold for all its fields.
type conventions struct {
	Blank        texts                 `json:",omitempty"`
	Unescape     bool                  `json:",omitempty"`
	WholeCancels *bool                 `json:",omitempty" yaml:"wholeCancels"`
	Only         map[string]conditions `json:",omitempty"`
	Notes        map[string]conditions `json:",omitempty"`

	DiscountFromTotal bool `json:",omitempty" yaml:"discountFromTotal"`
}

// additions are what a preset has gained since its first release. An entry of the same name in the file itself wins.
type additions struct {
	Optional    []string
	Types       map[string]string
	Fields      map[string]source
	Aliases     map[string]texts
	conventions `yaml:",inline"`
}

func (d document) withAdditions() document {
	if added := d.Additions; added != nil {
		d.Optional, d.Types, d.Fields = slices.Concat(d.Optional, added.Optional), merged(added.Types, d.Types), merged(added.Fields, d.Fields)
		d.Aliases, d.Only, d.Notes = merged(added.Aliases, d.Aliases), merged(added.Only, d.Only), merged(added.Notes, d.Notes)
		d.Blank, d.Unescape, d.WholeCancels = slices.Concat(d.Blank, added.Blank), d.Unescape || added.Unescape, cmp.Or(d.WholeCancels, added.WholeCancels)
		d.DiscountFromTotal = d.DiscountFromTotal || added.DiscountFromTotal
	}
	return d
}

func merged[V any](below, above map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, below)
	maps.Copy(all, above)
	return all
}

// rule is one of the events that a record may give.
type rule struct {
	When   conditions        `json:",omitempty"`
	Fields map[string]source `json:",omitempty"`
}

// source lists where a value may come from. The first choice that gives one wins.
type source []choice

type choice struct {
	From   string   `json:",omitempty"`
	Header string   `json:",omitempty"`
	Value  *string  `json:",omitempty"`
	Join   []source `json:",omitempty"`
	With   string   `json:",omitempty"`

	First     bool              `json:",omitempty"`
	When      conditions        `json:",omitempty"`
	Strip     string            `json:",omitempty"`
	Translate map[string]string `json:",omitempty"`
	Lookup    string            `json:",omitempty"`
	Split     string            `json:",omitempty"`
	Digest    bool              `json:",omitempty"`
	Shorten   bool              `json:",omitempty"`
	Divide    int               `json:",omitempty"`

	Base64Scale *int `json:",omitempty" yaml:"base64Scale"`
	ShopTime    bool `json:",omitempty" yaml:"shopTime"`

	column int // From's place in Mapping.columns
}

// conditions must all hold.
type conditions []condition

type condition struct {
	From     source
	Is       texts  `json:",omitempty"`
	Not      texts  `json:",omitempty"`
	Prefix   string `json:",omitempty"`
	Positive bool   `json:",omitempty"`
	Contains texts  `json:",omitempty"`
	Time     string `json:",omitempty"`
}

type texts []string

func (d *document) decode(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(d)
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	return err
}

func (s *source) UnmarshalYAML(node *yaml.Node) error     { return oneOrMany(node, (*[]choice)(s)) }
func (c *conditions) UnmarshalYAML(node *yaml.Node) error { return oneOrMany(node, (*[]condition)(c)) }
func (t *texts) UnmarshalYAML(node *yaml.Node) error      { return oneOrMany(node, (*[]string)(t)) }

func (c *choice) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&c.From)
	}
	type plain choice
	err := decodeKeys(node, (*plain)(c), "from", "header", "value", "join", "with", "first", "when", "strip", "translate", "lookup", "split", "digest", "shorten", "divide", "base64Scale", "shopTime")
	origins := slices.DeleteFunc([]bool{c.From != "", c.Header != "", c.Value != nil, c.Join != nil}, func(given bool) bool { return !given })
	if err == nil && len(origins) != 1 {
		return fmt.Errorf("line %d: give exactly one of from, header, value and join", node.Line)
	}
	return err
}

func (c *condition) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&c.From)
	}
	type plain condition
	err := decodeKeys(node, (*plain)(c), "from", "is", "not", "prefix", "positive", "contains", "time")
	if err == nil && c.From == nil {
		return fmt.Errorf("line %d: a condition needs from", node.Line)
	}
	return err
}

func oneOrMany[T any](node *yaml.Node, list *[]T) error {
	if node.Kind == yaml.SequenceNode {
		*list = nil
		return node.Decode(list)
	}
	*list = make([]T, 1)
	return node.Decode(&(*list)[0])
}

// decodeKeys refuses unknown keys, which Node.Decode would let pass.
func decodeKeys(node *yaml.Node, into any, known ...string) error {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i]; !slices.Contains(known, key.Value) {
			return fmt.Errorf("line %d: %q is none of %q", key.Line, key.Value, known)
		}
	}
	return node.Decode(into)
}
