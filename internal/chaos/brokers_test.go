//go:build chaos

package chaos

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/shelfrank/shelfrank/internal/partitions"
)

const (
	brokerCount = 3
	askForPlace = "shelfrank positions set"
)

// brokers are a Kafka cluster inside the harness, where faults can reach into it. kfake can neither cut a log short
// nor mirror one, so those faults edit its files while it is closed. Its methods are for one goroutine at a time.
type brokers struct {
	*kfake.Cluster
	shop  *shop
	dir   string
	ports []int
}

// useBrokers puts several brokers in place of the stack's one, with its address and its records.
func (s *shop) useBrokers() {
	b := &brokers{shop: s, dir: filepath.Join(s.Dir, "kafka")}
	for addr := s.Kafka.Addr; len(b.ports) < brokerCount; addr = s.freeAddr() {
		b.ports = append(b.ports, int(netip.MustParseAddrPort(addr).Port()))
	}
	s.Kafka.Stop()
	s.must(b.open(s.t.Context()))
	s.t.Cleanup(func() { b.Close() })
	b.ShufflePartitionLeaders()
	s.must(await(s.t.Context(), "a topic is compacted", func(ctx context.Context) error {
		altered, err := kadm.NewClient(s.traffic.kafka).AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("compact")}}, compactedTopic)
		if err != nil {
			return err
		}
		return altered[0].Err
	}))
	s.brokers = b
}

func (b *brokers) open(ctx context.Context) error {
	return await(ctx, "the brokers have their ports", func(context.Context) error {
		cluster, err := kfake.NewCluster(kfake.Ports(b.ports...), kfake.DataDir(b.dir))
		if err == nil {
			b.Cluster = cluster
		}
		return err
	})
}

func (b *brokers) kinds() []kind {
	return []kind{
		{"kafka", "every broker down", 1, b.crash},
		{"kafka", "leaders move", 2, b.moveLeaders},
		{"kafka", "a partition without a leader", 1, b.loseLeader},
		{"kafka", "a new leader with a shorter log", 1, b.truncate},
		{"kafka", "compaction", 1, b.compact},
		{"kafka", "a move to another cluster", 1, b.moveCluster},
	}
}

// forgetMembers makes the next start like one after a crash.
func (b *brokers) forgetMembers() error {
	return os.RemoveAll(filepath.Join(b.dir, "session_state.json"))
}

func (b *brokers) crash(ctx context.Context, random *rand.Rand) error {
	b.Close()
	return errors.Join(b.forgetMembers(), linger(ctx, random, time.Second), b.open(ctx))
}

func (b *brokers) moveLeaders(ctx context.Context, random *rand.Rand) error {
	b.ShufflePartitionLeaders()
	defer b.ShufflePartitionLeaders()
	b.RehashCoordinators()
	return linger(ctx, random, time.Second)
}

func (b *brokers) anyPartition(random *rand.Rand) partitions.ID {
	topic := plainTopics[random.IntN(len(plainTopics))]
	return partitions.ID{Topic: topic, Partition: random.Int32N(partitionCount)}
}

// loseLeader gives a partition its leader back once `status` has named it and all others have been booked.
func (b *brokers) loseLeader(ctx context.Context, random *rand.Rand) error {
	id := b.anyPartition(random)
	defer b.Fault(kfake.Fault{
		Keys:  []kmsg.Key{kmsg.Metadata, kmsg.Produce, kmsg.Fetch, kmsg.ListOffsets, kmsg.OffsetForLeaderEpoch},
		Topic: id.Topic, Partitions: []int32{id.Partition}, Err: kerr.LeaderNotAvailable, Count: -1,
	}).Remove()
	if err := b.shop.awaitOutput(ctx, id.String()+" has no leader", "status"); err != nil {
		return err
	}
	return b.shop.awaitProgress(ctx, id)
}

// compact removes repeats of orders, some of which may not have been booked. Either way each order counts once.
func (b *brokers) compact(ctx context.Context, random *rand.Rand) error {
	// The consumers are kept from fetching meanwhile, so that they come back to a log with holes.
	defer b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: compactedTopic, Err: kerr.LeaderNotAvailable, Count: -1}).Remove()
	defer b.Compact()
	return linger(ctx, random, 2*time.Second)
}

// truncate elects a leader that lacks a partition's last records, which were booked, and has others in their place.
func (b *brokers) truncate(ctx context.Context, random *rand.Rand) error {
	tr, id := b.shop.traffic, b.anyPartition(random)
	const cut = 3
	var gap string
	err := tr.whilePaused(ctx, func() error {
		segment := filepath.Join(b.dir, "partitions", fmt.Sprintf("%s-%d", id.Topic, id.Partition), "0.dat")
		kept, err := os.Stat(segment)
		if err != nil {
			return err
		}
		before := b.PartitionInfo(id.Topic, id.Partition).HighWatermark
		first := len(tr.sent)
		if err := tr.sendViews(ctx, tr.kafka, id, cut); err != nil {
			return err
		}
		old := b.PartitionInfo(id.Topic, id.Partition)
		if old.HighWatermark != before+cut {
			return fmt.Errorf("%s grew by %d records, not %d", id, old.HighWatermark-before, cut)
		}
		if err := b.shop.awaitPosition(ctx, id, old.HighWatermark); err != nil {
			return err
		}
		gap = fmt.Sprintf("%s@%d the broker lost its records from offset %d on; those already booked stay counted", id, old.HighWatermark, before)
		tr.gaps = append(tr.gaps, gap)
		for i := range cut {
			tr.truncated = append(tr.truncated, first+i)
		}

		b.Close()
		if err := os.Truncate(segment, kept.Size()); err != nil {
			return err
		}
		// The log ends up shorter than the booked one, as long, or longer.
		return errors.Join(b.electInPrivate(ctx, id, old.Epoch, 1+random.IntN(2*cut)), b.open(ctx))
	})
	if err != nil {
		return err
	}
	return b.shop.awaitSQL(ctx, "the gap is reported: "+gap, `select exists (select from dead_letters where origin || ' ' || reason = $1)`, gap)
}

// electInPrivate starts a new epoch and writes to it on ports that no consumer knows, since kfake learns where an
// epoch ends only from the records of the next.
func (b *brokers) electInPrivate(ctx context.Context, id partitions.ID, oldEpoch int32, views int) error {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(brokerCount), kfake.DataDir(b.dir))
	if err != nil {
		return err
	}
	defer cluster.Close()
	for cluster.PartitionInfo(id.Topic, id.Partition).Epoch <= oldEpoch {
		if err := cluster.MoveTopicPartition(id.Topic, id.Partition, (cluster.LeaderFor(id.Topic, id.Partition)+1)%brokerCount); err != nil {
			return err
		}
	}
	producer, err := newProducer(cluster.ListenAddrs()...)
	if err != nil {
		return err
	}
	defer producer.Close()
	return b.shop.traffic.sendViews(ctx, producer, id, views)
}

// moveCluster puts a mirror behind the brokers' addresses: the same records and offsets, new topic ids, and no group.
// Then it does what the manual tells an operator to.
func (b *brokers) moveCluster(ctx context.Context, _ *rand.Rand) error {
	s := b.shop
	noticed := s.consumersLogged(askForPlace)
	err := s.traffic.whilePaused(ctx, func() (err error) {
		var ids []string
		for _, topic := range s.Topics {
			ids = append(ids, kadm.TopicID(b.TopicInfo(topic).TopicID).String())
		}
		b.Close()
		file := filepath.Join(b.dir, "topics.json")
		topics, err := os.ReadFile(file)
		for _, old := range ids {
			topics = bytes.ReplaceAll(topics, []byte(old), base64.StdEncoding.AppendEncode(nil, []byte(cryptorand.Text()[:16])))
		}
		if err := errors.Join(err, os.WriteFile(file, topics, 0o600), os.RemoveAll(filepath.Join(b.dir, "groups.log")), b.forgetMembers(), b.open(ctx)); err != nil {
			return err
		}
		s.traffic.kafka.Close() // a client never takes a topic's new id
		s.traffic.kafka, err = newProducer(s.Kafka.Addr)
		return err
	})
	if err != nil {
		return err
	}
	if err := await(ctx, "a consumer asks for the place to resume", func(context.Context) error {
		if s.consumersLogged(askForPlace) == noticed {
			return errors.New("none has")
		}
		return nil
	}); err != nil {
		return err
	}
	if err := s.awaitOutput(ctx, askForPlace, "status"); err != nil {
		return err
	}
	// Running it again is safe, and shows that it has gone through even if its COMMIT was cut.
	return s.awaitOutput(ctx, "no topic waits", "positions", "set", "--to", "same-offsets", "--yes")
}

// consumersLogged counts a text in the consumers' logs.
func (s *shop) consumersLogged(text string) (count int) {
	for _, p := range s.consumers.processes {
		log, _ := os.ReadFile(p.Log) // one that cannot be read holds nothing
		count += bytes.Count(log, []byte(text))
	}
	return count
}

// awaitOutput runs a command until it prints a text, whatever its exit status.
func (s *shop) awaitOutput(ctx context.Context, text string, args ...string) error {
	return await(ctx, fmt.Sprintf("%s prints %q", args[0], text), func(context.Context) error {
		if output, _ := s.Command(args...).CombinedOutput(); !strings.Contains(string(output), text) {
			return fmt.Errorf("it printed:\n%s", output)
		}
		return nil
	})
}
