package devstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

const partitions = 3

// ServeKafka runs franz-go's kfake broker on a loopback port, with its records in dir, until ctx ends.
// It is what the hidden command `shelfrank dev-broker` does, and is fit for development only.
func ServeKafka(ctx context.Context, port int, dir string) error {
	cluster, err := kfake.NewCluster(kfake.Ports(port), kfake.DataDir(dir), kfake.DefaultNumPartitions(partitions),
		kfake.WithLogger(kfake.BasicLogger(os.Stderr, kfake.LogLevelWarn)))
	if err != nil {
		return fmt.Errorf("start broker: %w", err)
	}
	defer cluster.Close()
	<-ctx.Done()
	return nil
}

// prepareKafka gives the broker a process of its own, so that it can be killed like any other server.
func (s *Stack) prepareKafka(addr string) *Process {
	return s.process("kafka", addr,
		func() *exec.Cmd {
			return command(s.Binary, "dev-broker", portOf(addr), filepath.Join(s.Dir, "kafka"))
		},
		func(ctx context.Context) error { return ensureTopics(ctx, addr, s.Topics) })
}

func ensureTopics(ctx context.Context, addr string, topics []string) error {
	if err := reach(ctx, addr); err != nil {
		return err
	}
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(addr))
	if err != nil {
		return err
	}
	defer admin.Close()
	for _, topic := range topics {
		if _, err := admin.CreateTopic(ctx, partitions, 1, nil, topic); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("create topic %s: %w", topic, err)
		}
	}
	return nil
}
