package ranking

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFilterHasOneSpelling(t *testing.T) {
	f, err := ParseFilter("market:fr", " market : de ", "market-size:a:b", "market:fr")
	if got := fmt.Sprint(f.ByName()); err != nil || got != "[[market-size:a:b] [market:de market:fr]]" || !f.AddsUp() {
		t.Errorf("got %s, %v", got, err)
	}
	if again, err := ParseFilter(f.Texts()...); again != f || err != nil {
		t.Errorf("read back as %q, %v", again, err)
	}
	for _, text := range []string{"", "market", "market:", ":de", "my market:de", "market:d\ne", "market:\xff", strings.Repeat("n", MaxNameLength+1) + ":a", "a:" + strings.Repeat("v", MaxValueBytes+1)} {
		if _, err := ParseFilter(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestValuesOfOneNameAddUpAndNamesMustAllHold(t *testing.T) {
	segments := NewSegments(
		Numbered{1, "market:de", "market:de"},
		Numbered{2, "channel:app\nmarket:de", "channel:app\nmarket:de"},
		Numbered{3, "channel:app\nmarket:fr", "channel:app\nmarket:fr"},
		Numbered{4, "market:fr\ntypo:x", "market:fr"},
		Numbered{5, "market:removed", ""})
	for texts, want := range map[string]string{
		"": "[0]", "market:de": "[1 2]", "market:de market:fr": "[1 2 3 4]", "channel:app market:de": "[2]", "channel:app market:de market:fr": "[2 3]",
		"market:DE": "[]", "market:de other:x": "[]", "typo:x": "[]", "market:removed": "[]",
	} {
		f, err := ParseFilter(strings.Fields(texts)...)
		if got := fmt.Sprint(segments.Select(f)); err != nil || got != want {
			t.Errorf("%s: got %s, want %s: %v", texts, got, want, err)
		}
	}
	if segments.Number("market:de") != 1 || segments.Number("market:fr\ntypo:x") != WholeShop || segments.Number("market:removed") != WholeShop {
		t.Error("new events must count only under a combination that has lost no label")
	}
}

func TestRoomForSegments(t *testing.T) {
	segments := NewSegments(Numbered{1, "a:1\nb:1\nc:1\nremoved:1", "a:1\nb:1\nc:1"})
	if fourth, fifth := segments.CheckRoom("d:1"), segments.CheckRoom("d:1\ne:1"); fourth != nil || fifth == nil || !strings.Contains(fifth.Error(), "the name e") {
		t.Errorf("a fourth name: %v; a fifth: %v", fourth, fifth)
	}
	full := segments.Clone()
	for n := Combination(2); n <= MaxCombinations; n++ {
		segment := Segment(fmt.Sprint("a:", n))
		if err := full.CheckRoom(segment); err != nil {
			t.Fatal(err)
		}
		full.Add(Numbered{n, segment, segment})
	}
	if full.CheckRoom("a:0") == nil || full.CheckRoom("a:1\nb:1\nc:1") != nil || segments.CheckRoom("a:0") != nil {
		t.Error("only a new combination of the full clone has no room")
	}
}
