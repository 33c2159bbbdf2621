package consumer

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

// resumeAt does what `shelfrank positions set` does.
func (r *rig) resumeAt(text string) {
	r.Helper()
	l, cluster := r.openLedger(), partitions.Cluster{Kafka: r.producer, Timeout: time.Minute}
	place, err := partitions.ParsePlace(text)
	r.must(err)
	stored, err := partitions.ReadStored(r.Context(), l, []string{r.topic})
	r.must(err)
	topics, err := cluster.Describe(r.Context(), r.topic)
	r.must(err)
	moves, err := cluster.Plan(r.Context(), stored, topics[0], place)
	r.must(err)
	batch := l.NewBatch(ledger.Kafka)
	for _, move := range moves {
		batch.Advance(move)
	}
	_, err = l.Book(r.Context(), batch)
	r.must(err)
}

func TestAMirroredTopicWaitsForThePlaceToResume(t *testing.T) {
	for name, prefix := range map[string]string{"under its own name": "", "under MirrorMaker's name": "east."} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.view(0, "shoe", 100)
			stop := r.start()
			r.awaitEnd()
			stop()

			r.topic = prefix + r.topic
			r.newCluster()
			r.view(0, "shoe", 100+7)
			r.configure = func(c *Consumer) { c.Topics = append(c.Topics, "order-events") }
			r.start()
			r.viewIn("order-events", "hat")
			r.awaitViews("hat", 1)
			r.awaitLogged("shelfrank positions set --topic " + r.topic)
			if views := r.viewsOf("shoe"); views != 100 {
				t.Errorf("%d views before a place was named, want 100", views)
			}
			r.resumeAt("same-offsets")
			r.wantViews("shoe", 107)
		})
	}
}

func TestATopicThatIsMadeAgainUnderARunningConsumerIsReadFromTheStartOnceThatIsNamed(t *testing.T) {
	r := newRig(t)
	r.view(0, "old", 5)
	r.start()
	r.awaitEnd()
	_, err := r.admin.DeleteTopic(t.Context(), r.topic)
	r.must(err)
	r.producer = r.client()
	r.admin = kadm.NewClient(r.producer)
	r.createTopic()
	r.view(0, "new", 8) // past the stored offset, which alone would look right

	r.awaitLogged("--to start")
	r.resumeAt("start")
	r.wantViews("old", 5)
	r.wantViews("new", 8)
}
