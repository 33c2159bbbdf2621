package main

import (
	"os"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestImportAndCorrectionCommands(t *testing.T) {
	t.Setenv("SHELFRANK_DATABASE_URL", testenv.Postgres(t))
	t.Setenv("SHELFRANK_REDIS_URL", testenv.RedisURL(t))
	t.Setenv("SHELFRANK_NAMESPACE", testenv.Namespace(t))
	t.Setenv("SHELFRANK_TIMEZONE", "Europe/Berlin")
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f.csv", []byte("7;a;pv;2020-02-03\n7;a;fav;2020-02-03\n8;a;fav;2020-02-04\n8;;pv;2020-02-04\n8;a;cart;2020-02-04\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const reading = " f.csv --header userId,productId,eventType,occurredAt --type-value pv=PRODUCT_VIEWED --type-value fav=PRODUCT_LIKED --type-value cart=skip"
	const importing = "import events --no-wait" + reading
	for _, step := range []struct {
		command string
		status  int
		prints  string
	}{
		{"migrate", 0, "up to date"},
		{"mapping list", 0, "debezium-outbox"},
		{"mapping show shopify", 0, "Lineitem sku"},
		{"mapping try" + reading, exitRejected, `"occurredAt":"2020-02-04T00:00:00+01:00","productId":"a","userId":"8"`},
		{"import events f.csv --preset nothing", exitUsage, "not a preset"},
		{"import events f.csv --column product=a", exitUsage, "not a field"},
		{"import events missing.csv", exitFailed, "missing.csv"},
		{importing + " --encoding klingon", exitUsage, "--encoding"},
		{importing + " --from 01/02/2020", exitUsage, "--from"},
		{importing + " --from 2020-02-04 --until 2020-02-04", exitUsage, "before --until"},
		{importing + " --dry-run", exitRejected, "3  would be counted"},
		{"imports undo last", exitFailed, "no import left"},
		{importing, exitRejected, `f.csv:4: column "productId": productId is missing`},
		{importing, 0, "Nothing changed"},
		{"imports list --format json", 0, `"events": 3`},
		{"erase --user 7", exitUsage, "would erase 1 like"},
		{"erase --user 7 --yes --no-wait", 0, "Erased 1 like"},
		{"void --product a --from 2020-02-04 --to 2020-02-03", exitUsage, "--to"},
		{"void --product a --from 2020-02-03 --to 2020-02-03", exitUsage, "would withdraw 1 view and 0 likes"},
		{"void --product a --from 2020-02-03 --to 2020-02-03 --yes --no-wait", 0, "Withdrew 1 view"},
		{"imports undo 2 --yes", exitFailed, "no import 2"},
		{"imports undo last", exitUsage, "0 views, 1 like"},
		{"imports undo last --yes --no-wait", 0, "0 views, 1 like"},
		{"imports undo 1 --yes", 0, "already undone"},
		{importing, exitRejected, "1  skipped: a like of an erased user"},
		{"imports undo last", exitUsage, "1 view, 1 like"},
	} {
		var output strings.Builder
		if status := run(t.Context(), strings.Fields(step.command), &output, &output); status != step.status || !strings.Contains(output.String(), step.prints) {
			t.Fatalf("shelfrank %s: status %d, want %d with %q in:\n%s", step.command, status, step.status, step.prints, &output)
		}
	}
}
