package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

var composeSettings = []string{"POSTGRES_PASSWORD=p", "REDIS_PASSWORD=r", "SHELFRANK_ADMIN_KEY=k", "SHELFRANK_TIMEZONE=UTC"}

// composeConfig has Compose validate and resolve the file, which needs no Docker engine.
func composeConfig(t *testing.T, settings []string) ([]byte, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "docker-compose"),
		"--env-file", os.DevNull, "--file", "compose.yaml", "config", "--format", "json")
	cmd.Env = settings
	return cmd.CombinedOutput()
}

func TestComposeRunsEachCommandOnLoopback(t *testing.T) {
	t.Parallel()
	output, err := composeConfig(t, composeSettings)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var project struct {
		Services map[string]struct {
			Build   any
			Command []string
			Ports   []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	if err := json.Unmarshal(output, &project); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var commands []string
	for name, service := range project.Services {
		if service.Build != nil {
			commands = append(commands, service.Command...)
		}
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port beyond loopback", name)
			}
		}
	}
	slices.Sort(commands)
	if diff := cmp.Diff(deployedCommands, commands); diff != "" {
		t.Errorf("commands (-want +got):\n%s", diff)
	}
}

func TestComposeHasNoDefaultSecret(t *testing.T) {
	t.Parallel()
	for i, setting := range composeSettings {
		name, _, _ := strings.Cut(setting, "=")
		output, err := composeConfig(t, slices.Delete(slices.Clone(composeSettings), i, i+1))
		if err == nil || !strings.Contains(string(output), name) {
			t.Errorf("without %s: got %v, want an error that names it\n%s", name, err, output)
		}
	}
}
