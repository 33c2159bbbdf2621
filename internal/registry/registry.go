// Package registry turns Avro, Protobuf and JSON Schema records in Confluent's framing into JSON.
//
// Each schema is fetched once and compiled into functions that read the record's bytes and write JSON as they go.
package registry

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	headerBytes = 5 // a zero, and the schema's id
	maxSchemas  = 10_000
	// A schema never changes. One that was missing may be restored, so the registry is asked again after keepFault.
	keepFault = 30 * time.Second
	// replicaLag is how long after a record was written a replica of the registry may still lack its schema.
	replicaLag = 3 * time.Second
)

var errMissing = errors.New("the registry does not have it")

// ErrUnavailable marks a failure that is the registry's, and not a record's.
var ErrUnavailable = errors.New("the schema registry cannot be read")

// Framed reports whether a record's value starts as Confluent's serializers start it. No JSON does.
func Framed(value []byte) bool { return len(value) >= headerBytes && value[0] == 0 }

func schemaID(value []byte) uint32 { return binary.BigEndian.Uint32(value[1:]) }

// Registry holds compiled schemas. It is safe for concurrent use. The nil Registry knows no schema.
type Registry struct {
	client *sr.Client
	plans  *otter.Cache[uint32, plan]
}

// plan is a compiled schema, or why its records cannot be read.
type plan struct {
	write  func(w *writer, body []byte)
	fault  error
	loaded time.Time
}

// New returns a registry that asks client, or nil if that is nil.
func New(client *sr.Client) *Registry {
	if client == nil {
		return nil
	}
	return &Registry{client, otter.Must(&otter.Options[uint32, plan]{MaximumSize: maxSchemas})}
}

// plan returns that of a record's schema. The time at which the record was written may be zero.
func (r *Registry) plan(ctx context.Context, id uint32, written time.Time) (plan, error) {
	switch {
	case r == nil:
		return plan{fault: errors.New("it is Avro, Protobuf or JSON Schema in Confluent's framing: set SHELFRANK_SCHEMA_REGISTRY_URL")}, nil
	case id > math.MaxInt32: // a registry's answer for it cannot be told from an outage, and the consumer would wait for ever
		return plan{fault: errors.New("no registry has such an id")}, nil
	}
	p, askedBefore := r.plans.GetIfPresent(id)
	if askedBefore && (p.fault == nil || time.Since(p.loaded) < keepFault) {
		return p, nil
	}
	p, err := r.load(ctx, id)
	// Only the first record of an id waits, so that a stream of bad records does not slow the good ones down.
	for !askedBefore && errors.Is(p.fault, errMissing) && time.Since(written).Abs() < replicaLag {
		_ = ops.Sleep(ctx, replicaLag/20) // if ctx has ended, load says so
		p, err = r.load(ctx, id)
	}
	if err == nil {
		p.loaded = time.Now()
		r.plans.Set(id, p)
	}
	return p, err
}

func (r *Registry) load(ctx context.Context, id uint32) (p plan, err error) {
	schema, err := r.client.SchemaByID(ctx, int(id))
	var referenced []reference
	if err == nil {
		err = r.fetchReferences(ctx, schema, map[sr.SchemaReference]bool{}, &referenced)
	}
	// Only the registry's own codes say that a schema is missing. Any other 404 is a wrong address or a proxy's.
	refusal, refused := errors.AsType[*sr.ResponseError](err)
	switch {
	case refused && slices.Contains([]*sr.Error{sr.ErrSchemaNotFound, sr.ErrSubjectNotFound, sr.ErrVersionNotFound}, refusal.SchemaError()):
		p.fault = fmt.Errorf("%w: %.200s", errMissing, err.Error())
	case refused:
		return p, fmt.Errorf("%w: %s answers with status %d: %.200s", ErrUnavailable, refusal.URL, refusal.StatusCode, refusal.Error())
	case err != nil || schema.Schema == "":
		return p, fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(err, errors.New("its answer holds no schema")))
	case schema.Type == sr.TypeAvro:
		p.write, p.fault = compileAvro(schema.Schema, referenced)
	case schema.Type == sr.TypeProtobuf:
		p.write, p.fault = compileProtobuf(context.WithoutCancel(ctx), schema.Schema, referenced)
	default:
		p.write = func(w *writer, body []byte) { w.out = append(w.out, body...) }
	}
	return p, nil
}

// reference is a schema that another one names.
type reference struct{ name, text string }

// fetchReferences lists what a schema needs, each after what it needs itself.
func (r *Registry) fetchReferences(ctx context.Context, schema sr.Schema, seen map[sr.SchemaReference]bool, list *[]reference) error {
	for _, named := range schema.References {
		if seen[named] || schema.Type == sr.TypeJSON {
			continue
		}
		seen[named] = true
		found, err := r.client.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), named.Subject, named.Version)
		if err != nil {
			return fmt.Errorf("the reference %s: %w", named.Name, err)
		}
		if err := r.fetchReferences(ctx, found.Schema, seen, list); err != nil {
			return err
		}
		*list = append(*list, reference{named.Name, found.Schema.Schema})
	}
	return nil
}

// Reader decodes records. It is for one goroutine and a short while, since it keeps every answer that it got.
type Reader struct {
	registry *Registry
	plans    map[uint32]plan
	writer   writer
}

// NewReader returns a reader of r, which may be nil.
func (r *Registry) NewReader() *Reader { return &Reader{registry: r, plans: map[uint32]plan{}} }

// Fetch gets the schema of a framed value ready. It fails only with ErrUnavailable.
// If the record has only just been written and its schema is missing, it waits a moment for that.
func (r *Reader) Fetch(ctx context.Context, value []byte, written time.Time) error {
	_, err := r.plan(ctx, schemaID(value), written)
	return err
}

func (r *Reader) plan(ctx context.Context, id uint32, written time.Time) (p plan, err error) {
	p, known := r.plans[id]
	if !known {
		if p, err = r.registry.plan(ctx, id, written); err == nil {
			r.plans[id] = p
		}
	}
	return p, err
}

// JSON decodes a framed value. The result is valid until the next call. Any error but ErrUnavailable is the record's fault.
func (r *Reader) JSON(ctx context.Context, value []byte) ([]byte, error) {
	p, err := r.plan(ctx, schemaID(value), time.Time{})
	if err != nil {
		return nil, err
	}
	w := &r.writer
	if *w = (writer{out: w.out[:0], fields: w.fields[:0], err: p.fault}); w.err == nil {
		p.write(w, value[headerBytes:])
	}
	if !w.ok() {
		return nil, fmt.Errorf("the record with schema id %d cannot be read: %w", schemaID(value), w.err)
	}
	return w.out, nil
}
