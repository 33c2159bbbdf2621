package audit_test

import (
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

func TestADamagedFoldIsNamedAndMended(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	closed := time.Now().AddDate(0, 0, -2)
	must(t, s.book(ledger.Kafka, closed, `"ORDER_CREATED","orderId":"x","productId":"hat"`, `"ORDER_CREATED","orderId":"y","productId":"fee"`))
	for _, c := range []struct{ damage, named string }{
		{`update folds set packed = ''`, "hat: orders 0, should be 1"},
		{`update folds set packed = '\xff'`, "it cannot be read"},
		{`update folds set packed = overlay(packed placing '\xffff' from length(packed) - 1) where packed <> '' and plan like '% 0'`, "the sum at a half-life of 90 days is NaN"},
		{`update folds set version = 9e18`, "hat: the sum at a half-life of 3 days"}, // it would miss the late view
	} {
		_, err := s.Ledger.FoldLists(t.Context())
		must(t, err)
		must(t, s.book(ledger.Kafka, closed, `"PRODUCT_VIEWED","productId":"hat"`, `"ORDER_CANCELLED","orderId":"y"`))
		s.wantClean("with late events")
		s.sql(c.damage)
		s.wantNamed(s.verify().Differences, c.named)
		s.rebuild()
		s.wantClean("after mending " + c.damage)
	}
}
