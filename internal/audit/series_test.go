package audit_test

import (
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

func TestDamageInASegmentOrASignalIsNamedAndMended(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const de = `,"productId":"hat","segment":{"market":"de"}`
	must(t, s.book(ledger.Kafka, time.Now(), `"PRODUCT_CARTED"`+de, `"PRODUCT_CARTED"`+de, `"PRODUCT_VIEWED"`+de, `"ORDER_CREATED","orderId":"de"`+de))
	must(t, s.book(ledger.Kafka, time.Date(2024, 4, 15, 12, 0, 0, 0, time.UTC), `"ORDER_CREATED","orderId":"old"`+de))
	s.rebuild()
	const contents = `select concat((select array_agg(d order by d) from product_signals_daily d), (select array_agg(d order by d) from product_segment_signals_daily d))`
	for _, c := range []struct{ damage, named string }{
		{`delete from packed_counts where series = 1 and grain = 'day'`, "of cart hat: views 0, should be 2"},
		{`delete from packed_counts where series = 257 and grain = 'day'`, "of cart in market:de hat: views 0, should be 2"},
		{`update packed_counts set cells = '\xff' where series = 256 and grain = 'day'`, "in market:de : shard 0 cannot be read"},
		{`delete from packed_counts where series = 256 and grain = 'hour'`, "in market:de hat: views 0, should be 1; orders 0, should be 1"},
		{`update buckets set checksum = 7 where series = 257 and grain = 'day'`, "of cart in market:de : the checksum"},
		{`delete from buckets where series = 256`, "in market:de : signals 0"},
	} {
		must(t, s.Ledger.Upkeep(t.Context()))
		s.wantMended(c.damage, c.named, contents)
	}
}

func TestOldViewsOfASignalHaveNoCopyAndAreOnlyNamed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	must(t, s.book(ledger.Kafka, s.Ledger.Calendar.At(19828, time.Hour), `"PRODUCT_CARTED","productId":"hat"`))
	must(t, s.Ledger.Upkeep(t.Context()))
	s.sql(`delete from packed_counts where series = 1`)
	s.rebuild()
	s.wantNamed(s.verify().Differences, "views day 2024-04-15 of cart")
}

func TestABucketOfFormat1IsCheckedWithoutAChecksum(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const views = `select sum(view_count)::text from product_metrics`
	s.sql(`update buckets set checksum = null`)
	must(t, s.book(ledger.Kafka, s.Ledger.Calendar.At(19828, time.Hour), `"PRODUCT_VIEWED","productId":"hat"`))
	s.wantClean("with a view more")
	before := s.sql(views)
	for damage, named := range map[string]string{
		`update daily_counts set views = views + 5 where product = HAT`: "daily_counts day 2024-04-15 hat: views 9, should be 4",
		`delete from packed_counts where OLD`:                           "packed_counts day 2024-04-15 hat: views 0, should be 4",
	} {
		must(t, s.Ledger.Upkeep(t.Context()))
		s.sql(`update buckets set checksum = null; ` + damage)
		s.wantNamed(s.verify().Differences, named)
		s.rebuild()
		s.wantClean("after mending " + damage)
		if after := s.sql(views); after != before {
			t.Errorf("after mending %s there are %s views, want %s", damage, after, before)
		}
	}
}
