package upgrade_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The samples in encodings.json are for tests of the codecs. Each must be part of the
// shop that TestReleasedShopsCarryOn loads, which shows that today's binary reads it.
func TestEncodingSamplesAreWhatTheReleaseStored(t *testing.T) {
	for _, folder := range releases(t) {
		read := func(pattern string) (text string) {
			paths, _ := filepath.Glob(filepath.Join(folder, pattern))
			for _, path := range paths {
				content, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				text += string(content)
			}
			return text
		}
		type sample struct{ Means, Hex, Text string }
		var samples struct{ Cells, OrderFacts, CatalogFacts, Weights, RoomSettings, WorkflowPayloads []sample }
		if err := json.Unmarshal([]byte(read("encodings.json")), &samples); err != nil {
			t.Fatalf("%s: read encodings.json: %v", folder, err)
		}
		expect := func(stored string, samples []sample, spell func(sample) string) {
			t.Helper()
			if len(samples) == 0 {
				t.Errorf("%s: an encoding has no sample", folder)
			}
			for _, s := range samples {
				if !strings.Contains(stored, spell(s)) {
					t.Errorf("%s does not hold %s (%s)", folder, spell(s), s.Means)
				}
			}
		}
		dump := read("shop.sql")
		bytea := func(s sample) string { return `'\x` + s.Hex + `'` }
		jsonb := func(s sample) string { return `'` + s.Text + `'` }
		expect(dump, samples.Cells, bytea)
		expect(dump, samples.OrderFacts, bytea)
		expect(dump, samples.CatalogFacts, bytea)
		expect(dump, samples.Weights, jsonb)
		expect(dump, samples.RoomSettings, jsonb)
		expect(read("history-*.json"), samples.WorkflowPayloads, func(s sample) string {
			return `"` + base64.StdEncoding.EncodeToString([]byte(s.Text)) + `"`
		})
	}
}
