package deploy_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestAlertRules(t *testing.T) {
	if output, err := exec.CommandContext(t.Context(), testenv.Program(t, "promtool"), "test", "rules", "alerts_test.yml").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestEveryAlertIsTestedAndExplained(t *testing.T) {
	rules, err := os.ReadFile("alerts.yml")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"alerts_test.yml", "../docs/operations.md"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(string(rules), -1) {
			if !regexp.MustCompile(alert[1] + `\b`).Match(text) {
				t.Errorf("%s does not name %s", path, alert[1])
			}
		}
	}
}
