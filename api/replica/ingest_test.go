package replica_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestAMappingWithAMisspeltTypeStopsTheAPI(t *testing.T) {
	preset, err := os.ReadFile("../../internal/mapping/presets/segment.yaml")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "app.yaml")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(preset), "PRODUCT_VIEWED", "PRODUCT_SEEN")), 0o600); err != nil {
		t.Fatal(err)
	}
	d := testenv.Deploy(t, "SHELFRANK_TIMEZONE=UTC")
	d.Run("migrate")
	output, err := d.Command("api", "--http-addr", "127.0.0.1:0", "--ops-addr", "127.0.0.1:0", "--ingest-mappings", "app="+path).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "--ingest-mappings: app") || !strings.Contains(string(output), "PRODUCT_SEEN") {
		t.Errorf("got %v, want a failure that names the mapping and the type\n%s", err, output)
	}
}
