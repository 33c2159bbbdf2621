package rankings

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
)

// answer is an encoded response.
type answer struct {
	header   http.Header
	plain    encoding
	gzipped  func() encoding
	trailing bool
	caching  []string // for callers without a key
}

type encoding struct {
	body   []byte
	length []string
}

func newEncoding(body []byte) encoding { return encoding{body, []string{strconv.Itoa(len(body))}} }

// Header values that all answers share.
var (
	// A CDN absorbs a rush without holding a sold-out product for long, and keeps pages up through an outage.
	sharedCaching  = sharedFor(2)
	privateCaching = []string{"private, no-cache"}
	variesBy       = []string{"Authorization, Accept-Encoding"}
	gzipEncoding   = []string{"gzip"}
	jsonType       = []string{reply.ContentType}
)

func sharedFor(seconds int) []string {
	return []string{fmt.Sprintf("public, max-age=%d, stale-while-revalidate=%d, stale-if-error=600", seconds, min(seconds, 2))}
}

func newAnswer(body []byte, header http.Header, trailing bool) *answer {
	sum := sha256.Sum256(body)
	header["Etag"], header["Vary"] = []string{fmt.Sprintf(`W/"%x"`, sum[:12])}, variesBy
	return &answer{header: header, plain: newEncoding(body), trailing: trailing, caching: sharedCaching, gzipped: sync.OnceValue(func() encoding {
		var packed bytes.Buffer
		writer := gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(writer)
		writer.Reset(&packed)
		_, _ = writer.Write(body) // a buffer cannot fail
		_ = writer.Close()
		return newEncoding(packed.Bytes())
	})}
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func jsonAnswer(data any, trailing bool) (*answer, error) {
	body, err := reply.Encode(data)
	return newAnswer(body, http.Header{"Content-Type": jsonType}, trailing), err
}

func csvHeader(h boards.Heading) http.Header {
	when := cmp.Or(h.YearMonth, h.To.String())
	if !h.Hour.IsZero() {
		when = h.Hour.Format("2006-01-02-15")
	}
	name := strings.ToLower(fmt.Sprintf("%s-%s-by-%s.csv", cmp.Or(h.List, string(h.Period)), when, h.By))
	return http.Header{"Content-Type": {"text/csv; charset=utf-8"}, "Content-Disposition": {`attachment; filename="` + name + `"`}}
}

func (a *answer) write(w http.ResponseWriter, r *http.Request, caller route.Caller, stale time.Duration) {
	header := w.Header()
	maps.Copy(header, a.header)
	header["Cache-Control"] = a.caching
	if caller.Scope != "" {
		header["Cache-Control"] = privateCaching
	}
	setStaleHeader(header, stale)
	if tags := r.Header["If-None-Match"]; len(tags) > 0 && matches(tags, a.header["Etag"][0]) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	chosen := a.plain
	if accepted := r.Header["Accept-Encoding"]; len(accepted) > 0 && len(a.plain.body) >= gzhttp.DefaultMinSize && acceptsGzip(accepted[0]) {
		chosen, header["Content-Encoding"] = a.gzipped(), gzipEncoding
	}
	header["Content-Length"] = chosen.length
	_, _ = w.Write(chosen.body) // a caller that has gone cannot be told
}

func setStaleHeader(header http.Header, stale time.Duration) {
	if stale > 0 {
		header.Set("Shelfrank-Stale-Seconds", strconv.Itoa(int(stale/time.Second)))
	}
}

// matches compares weakly, as If-None-Match asks.
func matches(tags []string, etag string) bool {
	list := strings.Join(tags, ",")
	return list == "*" || strings.Contains(list, strings.TrimPrefix(etag, "W/"))
}

func acceptsGzip(accepted string) bool {
	for coding := range strings.SplitSeq(accepted, ",") {
		if name, quality, weighted := strings.Cut(coding, ";"); strings.EqualFold(strings.TrimSpace(name), "gzip") {
			return !weighted || strings.ContainsAny(quality, "123456789")
		}
	}
	return false
}
