package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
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
		{importing, exitRejected, "3  counted"},
	} {
		var output strings.Builder
		if status := run(t.Context(), strings.Fields(step.command), &output, &output); status != step.status || !strings.Contains(output.String(), step.prints) {
			t.Fatalf("shelfrank %s: status %d, want %d with %q in:\n%s", step.command, status, step.status, step.prints, &output)
		}
	}
}

// The expected boards were computed by other programs, from the rules alone.
func TestARealShopsOrdersGiveTheExpectedBoards(t *testing.T) {
	t.Parallel()
	var boards []struct {
		Period, Date, By string
		Items            [][2]any
	}
	text, err := os.ReadFile(testenv.Shared(t, "data/expected.json"))
	if err != nil || json.Unmarshal(text, &boards) != nil || len(boards) == 0 {
		t.Fatalf("read the expected boards: %v", err)
	}
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/online-retail"), "*.csv"))
	env := []string{
		"SHELFRANK_DATABASE_URL=" + testenv.Postgres(t), "SHELFRANK_REDIS_URL=" + testenv.RedisURL(t), "SHELFRANK_TIMEZONE=Europe/London",
		"SHELFRANK_TEMPORAL_ADDRESS=" + testenv.TemporalAddress(t), "SHELFRANK_NAMESPACE=" + testenv.Namespace(t),
	}
	shelfrank := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
		cmd.Env = env
		return cmd
	}
	output := func(status int, args ...string) []byte {
		t.Helper()
		cmd := shelfrank(args...)
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status {
			t.Fatalf("shelfrank %s: %v, want status %d\n%s", args[0], err, status, out)
		}
		return out
	}
	output(0, "migrate")
	worker := shelfrank("worker")
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = worker.Wait() }) // the test's context has killed it

	importing := append(strings.Fields(`import events --type ORDER_CREATED --column orderId=InvoiceNo --column productId=StockCode
		--column productName=Description --column quantity=Quantity --column occurredAt=InvoiceDate --column unitPrice=UnitPrice`), files...)
	t.Logf("%s", output(exitRejected, importing...))
	if again := output(0, importing...); !strings.Contains(string(again), "Nothing changed") {
		t.Errorf("importing again: %s", again)
	}
	for _, want := range boards {
		var got struct {
			Content []struct {
				ProductID string
				Score     float64
			}
		}
		page := output(0, "top", "--format", "json", "--size", "100", "--period", want.Period, "--date", want.Date, "--by", want.By)
		if err := json.Unmarshal(page, &got); err != nil || len(got.Content) != len(want.Items) {
			t.Fatalf("%s %s by %s has %d products, want %d: %v", want.Period, want.Date, want.By, len(got.Content), len(want.Items), err)
		}
		for rank, item := range got.Content {
			if item.ProductID != want.Items[rank][0] || math.Abs(item.Score-want.Items[rank][1].(float64)) > 0.00005 {
				t.Fatalf("%s %s by %s, rank %d: got %v, want %v", want.Period, want.Date, want.By, rank+1, item, want.Items[rank])
			}
		}
	}
}
