package consumer

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// expectGaps returns a check that gaps were reported since, in all three ways.
func (r *rig) expectGaps(want int, reason string) (check func()) {
	counted := testutil.ToFloat64(gaps)
	return func() {
		r.Helper()
		testenv.Eventually(r, "an error is logged for each gap", func() bool { return len(r.logged("level=ERROR")) >= want })
		r.awaitEnd()
		all, explained := r.number(`select count(*) from dead_letters`), r.number(`select count(*) from dead_letters where gap and strpos(reason, $1) > 0`, reason)
		if all != want || explained != want {
			r.Errorf("%d dead letters, of which %d are gaps that say %q; want %d", all, explained, reason, want)
		}
		if rise := testutil.ToFloat64(gaps) - counted; rise < float64(want) {
			r.Errorf("the metric rose by %v, want %d", rise, want)
		}
	}
}

func (r *rig) expire(partition int32, before int64) {
	var offsets kadm.Offsets
	offsets.AddOffset(r.topic, partition, before, -1)
	deleted, err := r.admin.DeleteRecords(r.Context(), offsets)
	r.must(err)
	r.must(deleted.Error())
}

func TestRecordsLostToRetentionAreReported(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 2)
	stop := r.start()
	r.awaitEnd()
	stop()

	r.view(0, "shoe", 8)
	r.expire(0, 7)
	r.view(1, "hat", 9) // nothing of this partition was ever booked
	r.expire(1, 7)
	check := r.expectGaps(2, "to 6 before they were booked")
	r.start()
	check()
	r.wantViews("shoe", 2+3)
	r.wantViews("hat", 2)
}

func TestANewShopStartsAtTheOldestRecordWithoutAGap(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 10)
	r.expire(0, 7)
	check := r.expectGaps(0, "")
	r.start()
	check()
	r.wantViews("shoe", 3)
}

func TestALogShorterThanTheStoredPositionIsReported(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 5)
	stop := r.start()
	r.awaitEnd()
	stop()
	_, err := r.pool.Exec(t.Context(), `update positions set next_offset = 9 where partition = 0`)
	r.must(err)

	check := r.expectGaps(1, "the broker lost records")
	r.start()
	check()
	r.view(0, "shoe", 1)
	r.wantViews("shoe", 6)
}
