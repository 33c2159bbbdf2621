package rankings

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzhttp"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
)

var exportParameters = slices.Concat(timeParameters, []string{"list", "details"}, pageParameters)

// maxExports bounds memory: each holds its whole board, some 100 MB at a million products, until its client has read it.
const maxExports = 2

// export streams a board to its full depth.
func (a *API) export(w http.ResponseWriter, r *http.Request) error {
	req := request{caller: route.CallerOf(r), state: a.boards.Mirror.State(), now: a.boards.Mirror.Ledger.Now()}
	if req.state == nil {
		return reply.ErrStarting
	}
	p, err := readParameters(r.URL.RawQuery, exportParameters)
	if err != nil {
		return err
	}
	q, err := a.query(req, p)
	if err != nil {
		return err
	}
	paging, err := p.paging()
	if err != nil {
		return err
	}
	if q.Explained, err = p.flag("details", true); err != nil {
		return err
	}
	if err := a.exports.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer a.exports.Release(1)
	export, err := a.boards.Export(r.Context(), req.state, q)
	if err != nil {
		return err
	}

	setStaleHeader(w.Header(), a.boards.Mirror.Staleness())
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		out := bufio.NewWriterSize(w, 64<<10)
		if paging.csv {
			maps.Copy(w.Header(), csvHeader(export.Heading))
			err = export.WriteCSV(out, q.Explained)
		} else {
			w.Header()["Content-Type"] = jsonType
			err = writeJSON(out, export, q.Explained)
		}
		if err == nil {
			err = out.Flush()
		}
	})).ServeHTTP(w, r)
	return err
}

// writeJSON writes the usual envelope, with one item on each line.
func writeJSON(w io.Writer, export *boards.Export, details bool) error {
	empty, err := reply.Encode(struct {
		*boards.Export
		Content []struct{} `json:"content"`
	}{export, []struct{}{}})
	if err != nil {
		return fmt.Errorf("encode export: %w", err)
	}
	end := bytes.LastIndexByte(empty, ']')
	line := slices.Clone(empty[:end])
	for items, err := range export.Items {
		for i := 0; err == nil && i < len(items); i++ {
			if items[i].Rank > 1 {
				line = append(line, ',')
			}
			if line, err = appendItem(append(line, '\n'), &items[i], details); err == nil {
				_, err = w.Write(line)
			}
			line = line[:0]
		}
		if err != nil {
			return err
		}
	}
	_, err = w.Write(append(line, empty[end:]...))
	return err
}

func appendItem(line []byte, item *boards.Item, details bool) ([]byte, error) {
	if details {
		encoded, err := json.Marshal(item)
		return append(line, encoded...), err
	}
	id, err := json.Marshal(item.ProductID)
	line = strconv.AppendInt(append(line, `{"rank":`...), int64(item.Rank), 10)
	line = append(append(line, `,"productId":`...), id...)
	return append(append(append(line, `,"score":`...), item.Score...), '}'), err
}
