package deploy_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

var (
	deployedCommands = []string{"api", "consumer", "migrate", "worker"}
	variable         = regexp.MustCompile(`SHELFRANK_[A-Z_]+`)
)

func TestEverySettingExists(t *testing.T) {
	t.Parallel()
	var known []string
	for _, command := range deployedCommands {
		known = append(known, variable.FindAllString(run(t, testenv.Binary(t), command, "--help"), -1)...)
	}
	for _, file := range []string{"Dockerfile", "compose.yaml", "kubernetes/settings.env", "kubernetes/secrets.env.example", "../docs/deployment.md"} {
		named := variable.FindAllString(read(t, file), -1)
		if len(named) == 0 {
			t.Errorf("%s names no setting", file)
		}
		for _, name := range named {
			if !slices.Contains(known, name) {
				t.Errorf("%s names %s, which none of %v reads", file, name, deployedCommands)
			}
		}
	}
}

func TestImageIsBuiltWithTheModulesGo(t *testing.T) {
	t.Parallel()
	version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	if !strings.Contains(read(t, "Dockerfile"), " golang:"+version+" ") {
		t.Errorf("the Dockerfile does not build with golang:%s, as go.mod asks", version)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// run returns a program's output. Anything on its standard error, such as a warning, fails the test.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return string(output)
}
