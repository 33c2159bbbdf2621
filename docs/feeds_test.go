package docs_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/searchindex"
)

// feedsGuide starts a shop and a search index of its own, in its first two examples.
const feedsGuide = "docs/feeds.md"

func TestFeedsGuideEndsInASortedListing(t *testing.T) {
	t.Parallel()
	program, err := searchindex.MeilisearchProgram(t.Context())
	must(t, err)
	search, err := devstack.FreeAddr(t.Context())
	must(t, err)
	u := newUser(t)
	u.env = append(u.env, "SHELFRANK_DEV_FREE_PORTS=true", "MEILI_HTTP_ADDR="+search, "PATH="+filepath.Dir(testenv.Binary(t))+":"+filepath.Dir(program)+":"+os.Getenv("PATH"))
	examples := read(t, feedsGuide).examples
	meilisearch := u.command(t, "bash", "-c", "exec "+examples[1].commands)
	must(t, meilisearch.Start())
	t.Cleanup(func() { _ = meilisearch.Wait() })
	start(t, u.command(t, "bash", "-c", "exec "+examples[0].commands))
	testenv.Eventually(t, "Meilisearch listens", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", search)
		return err == nil && conn.Close() == nil
	})

	printed := u.paste(t, script(examples[2:]))
	for _, e := range examples {
		for _, line := range e.shown {
			if !strings.Contains(printed, line) {
				t.Errorf("the guide shows a line that was not printed: %s\n%s", line, printed)
			}
		}
	}
}
