package deploy_test

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// The API server refuses unknown fields and bad values, and warns about a pod that the namespace's
// "restricted" security level would not admit. With no nodes, nothing is run.
func TestKubernetesAcceptsTheManifests(t *testing.T) {
	t.Parallel()
	kubectl, connection := testenv.Program(t, "kubectl"), startAPIServer(t)
	manifests := t.TempDir()
	if err := os.CopyFS(manifests, os.DirFS("kubernetes")); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(manifests, "secrets.env.example"), filepath.Join(manifests, "secrets.env")); err != nil {
		t.Fatal(err)
	}
	run(t, kubectl, append(connection, "apply", "--validate=strict", "--kustomize", manifests)...)

	got := strings.Fields(run(t, kubectl, append(connection, "get", "deployments,jobs", "--namespace=shelfrank",
		"--output=jsonpath={.items[*].spec.template.spec.containers[*].args[*]}")...))
	slices.Sort(got)
	if diff := cmp.Diff(deployedCommands, got); diff != "" {
		t.Errorf("commands (-want +got):\n%s", diff)
	}
}

// startAPIServer returns the kubectl flags that reach it, and no cluster of the developer's.
func startAPIServer(t *testing.T) []string {
	t.Helper()
	dir, token := t.TempDir(), rand.Text()
	tokens, key := filepath.Join(dir, "tokens.csv"), filepath.Join(dir, "apiserver.key")
	if err := os.WriteFile(tokens, []byte(token+",admin,admin,system:masters\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	etcd, peers, addr := "http://"+freeAddr(t), "http://"+freeAddr(t), freeAddr(t)
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		t.Fatal(err)
	}
	background(t, "etcd", "--data-dir="+filepath.Join(dir, "etcd"), "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	background(t, "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+dir, "--token-auth-file="+tokens,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--service-account-issuer=https://"+addr, "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--service-cluster-ip-range=10.0.0.0/24")

	connection := []string{
		"--kubeconfig=" + os.DevNull, "--cache-dir=" + filepath.Join(dir, "cache"),
		"--server=https://" + addr, "--certificate-authority=" + filepath.Join(dir, "apiserver.crt"), "--token=" + token,
	}
	testenv.Eventually(t, "the Kubernetes API server is ready", func() bool {
		return exec.CommandContext(t.Context(), "kubectl", append(connection, "get", "--raw=/readyz")...).Run() == nil
	})
	return slices.Clip(connection)
}

func background(t *testing.T, program string, args ...string) {
	t.Helper()
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait() // killed when the test's context ended
		if t.Failed() {
			t.Logf("%s ended its log with:\n%s", program, log.String()[max(0, log.Len()-2000):])
		}
	})
}

func freeAddr(t *testing.T) string {
	t.Helper()
	addr, err := devstack.FreeAddr(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return addr
}
