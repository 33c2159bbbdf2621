package reply

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

// File answers with a file that is built into the binary, compressed and with an ETag. Its name gives its type.
func File(w http.ResponseWriter, r *http.Request, name string, content []byte) {
	w.Header().Set("Etag", fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content)))
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})).ServeHTTP(w, r)
}
