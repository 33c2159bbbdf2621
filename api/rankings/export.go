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
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var exportParameters = slices.Concat([]string{"period", "date", "hour", "from", "to"}, pageParameters)

// maxExports bounds memory: each holds its whole board, 40 MB at a million products, until its client has read it.
const maxExports = 3

// export streams a board to its full depth.
func (a *API) export(w http.ResponseWriter, r *http.Request) error {
	ask := asked{caller: route.CallerOf(r), state: a.boards.Mirror.State(), now: a.boards.Mirror.Ledger.Now()}
	if ask.state == nil {
		return errStarting
	}
	p, err := readParameters(r.URL.RawQuery, exportParameters)
	if err != nil {
		return err
	}
	q, err := a.query(ask, p)
	if err != nil {
		return err
	}
	paging, err := p.paging()
	if err != nil {
		return err
	}
	if err := a.exports.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer a.exports.Release(1)
	board, err := a.boards.Everything(r.Context(), ask.state, q, boards.Trusted)
	if err != nil {
		return err
	}

	heading := a.boards.Heading(q, board)
	sayAge(w.Header(), a.staleness())
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		out := bufio.NewWriterSize(w, 64<<10)
		if paging.csv {
			maps.Copy(w.Header(), csvHeader(heading))
			err = boards.WriteCSV(out, board.Entries)
		} else {
			w.Header()["Content-Type"] = jsonType
			err = writeJSON(out, heading, board.Entries)
		}
		if err == nil {
			err = out.Flush()
		}
	})).ServeHTTP(w, r)
	return err
}

// writeJSON writes the usual envelope, with one entry on each line.
func writeJSON(w io.Writer, heading boards.Heading, entries []mirror.Entry) error {
	empty, err := reply.Encode(struct {
		boards.Heading
		TotalElements int        `json:"totalElements"`
		Content       []struct{} `json:"content"`
	}{heading, len(entries), []struct{}{}})
	if err != nil {
		return fmt.Errorf("encode export: %w", err)
	}
	end := bytes.LastIndexByte(empty, ']')
	line := slices.Clone(empty[:end])
	for i, e := range entries {
		if i > 0 {
			line = append(line, ',')
		}
		id, _ := json.Marshal(e.ID)
		line = strconv.AppendInt(append(line, "\n"+`{"rank":`...), int64(i+1), 10)
		line = append(append(line, `,"productId":`...), id...)
		line = append(append(append(line, `,"score":`...), ranking.Show(e.Value)...), '}')
		if _, err := w.Write(line); err != nil {
			return err
		}
		line = line[:0]
	}
	_, err = w.Write(append(line, empty[end:]...))
	return err
}
