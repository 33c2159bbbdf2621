package event

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

func TestHowASegmentIsRead(t *testing.T) {
	rules := Rules{Calendar: berlin, Now: now}
	for range 2 { // the second time, spellings are remembered
		for segment, want := range map[string]ranking.Segment{
			`{"market":" DE ","channel":"app"}`: "channel:app\nmarket:DE",
			`{"store":7,"member":true}`:         "member:true\nstore:7",
			`{"market":null,"a":"","b":"x:y"}`:  "b:x:y",
			`{}`:                                "", `null`: "", `"vip"`: "", `["vip"]`: "", `7`: "",
		} {
			if e, err := rules.Parse(view(`"productId":1,"segment":`+segment), now); err != nil || e.Segment != want {
				t.Errorf("%s: got %q, %v", segment, e.Segment, err)
			}
		}
		for _, segment := range []string{`{"market":{"a":1}}`, `{"market":["de"]}`, `{"my market":"de"}`, `{"":"de"}`, `{"a":"d\ne"}`, `{"a":"` + strings.Repeat("x", 129) + `"}`} {
			if _, err := rules.Parse(view(`"productId":1,"segment":`+segment), now); err == nil || !strings.HasPrefix(err.Error(), "segment has") {
				t.Errorf("%s: got %v", segment, err)
			}
		}
	}
}

func TestLinksLaunchesAndAttributes(t *testing.T) {
	for fields, want := range map[string][]Change{
		`"url":"https://shop.example/a?b=c"`:                   {{URL, "https://shop.example/a?b=c"}},
		`"launchedAt":"2027-07-01"`:                            {{LaunchedAt, "2027-06-30T22:00:00Z"}},
		`"launchedAt":"1999-01-01T10:00:00+01:00"`:             {{LaunchedAt, "1999-01-01T09:00:00Z"}},
		`"attributes":{"b":1.50, "a":[]}`:                      {{Attributes, `{"b":1.50, "a":[]}`}},
		`"attributes":null`:                                    {{Attributes, ""}},
		`"price":5,"currency":"eur"`:                           {{Price, "5"}},
		`"price":5,"currency":"eur","segment":{"market":"de"}`: {{Currency, "EUR"}, {Price, "5"}},
	} {
		e, err := rules.Parse(update(fields), now)
		if diff := cmp.Diff(want, e.Changes); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", fields, err, diff)
		}
	}
	for fields, want := range map[string]string{
		`"launchedAt":"soon"`: `launchedAt "soon" is neither`,
		`"attributes":[1]`:    "attributes must be a JSON object",
		`"attributes":{"a":"` + strings.Repeat("x", MaxAttributesBytes) + `"}`: "attributes has 4104 bytes",
		`"price":5,"segment":{"market":"de","channel":"app"}`:                  "segment of a catalog update must have one name",
	} {
		if _, err := rules.Parse(update(fields), now); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %s", fields, err, want)
		}
	}
}

func TestOnlyAmountsThatCountNeedARate(t *testing.T) {
	rules := Rules{Calendar: berlin, Now: now, Shop: Shop{Currency: "GBP", Rated: []string{"EUR"}}}
	for text, want := range map[string]string{
		order(`{"productId":1,"currency":"EUR"}`):                      "",
		order(`{"productId":1,"currency":"USD"}`):                      "shelfrank rates set USD",
		refund(`,"currency":"USD"`):                                    "shelfrank rates set USD",
		view(`"productId":1,"currency":"USD"`):                         "",
		update(`"price":1,"currency":"EUR"`):                           "with the segment that it is for",
		update(`"price":1,"currency":"USD","segment":{"market":"us"}`): "",
	} {
		if _, err := rules.Parse(text, now); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
