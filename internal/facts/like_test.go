package facts_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func bookLikes(likes ...facts.Like) (known facts.Likes) {
	for _, like := range likes {
		known = known.Apply(like, shop.Segments, new(facts.Outcome))
	}
	return known
}

// countedLike returns the like that counts, without its source, or the zero Like.
func countedLike(known facts.Likes) facts.Like {
	if count, liked := known.Count(1, shop.Segments); liked && count.Counts == (ranking.Counts{Likes: 1}) {
		return facts.Like{At: count.At, Liked: true, Combination: count.Series.Combination()}
	}
	return facts.Like{}
}

func TestWhichLikeStands(t *testing.T) {
	const nowhere, fr, de = 0, 1, 2
	like := func(at int64, where ranking.Combination) facts.Like {
		return facts.Like{At: at, Liked: true, Combination: where}
	}
	for name, c := range map[string]struct{ first, second, want facts.Like }{
		"the later, with its segment": {like(1, de), like(2, nowhere), like(2, nowhere)},
		"a later unlike":              {like(1, de), facts.Like{At: 2}, facts.Like{}},
		"a like after an unlike":      {like(3, fr), facts.Like{At: 2}, like(3, fr)},
		"an unlike at the same time":  {like(2, de), facts.Like{At: 2}, facts.Like{}},
		"one that names a segment":    {like(1, nowhere), like(1, fr), like(1, fr)},
		"the lower text":              {like(1, fr), like(1, de), like(1, de)},
	} {
		for c.second.Source = range 2 {
			if a, b := countedLike(bookLikes(c.first, c.second)), countedLike(bookLikes(c.second, c.first)); a != c.want || b != c.want {
				t.Errorf("%s: got %+v and %+v", name, a, b)
			}
		}
	}
}

func TestLikesCountTheSameInAnyOrderAndWithoutAForgottenSource(t *testing.T) {
	forSeeds(t, func(random *rand.Rand) {
		likes := make([]facts.Like, 1+random.IntN(8))
		for i := range likes {
			likes[i] = facts.Like{Source: facts.Source(random.IntN(3)), At: 1 + random.Int64N(3), Liked: random.IntN(4) > 0, Combination: ranking.Combination(random.IntN(3))}
		}
		known := bookLikes(shuffled(random, slices.Concat(likes, likes))...)
		if got, want := countedLike(known), countedLike(bookLikes(likes...)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		others := slices.DeleteFunc(likes, func(l facts.Like) bool { return l.Source == 1 })
		if got, want := countedLike(known.Forget(1)), countedLike(bookLikes(others...)); got != want {
			t.Errorf("without source 1: got %+v, want %+v", got, want)
		}
	})
}
