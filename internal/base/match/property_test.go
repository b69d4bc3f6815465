package match

import (
	"encoding/json"
	"math/big"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// values draws from few enough scalars that equal values are common.
func values(depth int) *rapid.Generator[any] {
	scalars := rapid.SampledFrom([]any{nil, true, false, "", "1", json.Number("0"), json.Number("1")})
	if depth == 0 {
		return scalars
	}
	keys := rapid.SampledFrom([]string{"a", "b", "c.d"})
	return rapid.OneOf(scalars, rapid.SliceOfN(values(depth-1), 0, 3).AsAny(), rapid.MapOfN(keys, values(depth-1), 0, 3).AsAny())
}

func TestExactlyIsEquality(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := values(2).Draw(t, "a"), values(2).Draw(t, "b")
		if !Exactly(a).Matches(a) || Exactly(a).Matches(b) != reflect.DeepEqual(a, b) {
			t.Fatal("Exactly is not equality")
		}
	})
}

func TestUnorderedAcceptsEveryOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(values(2), 0, 7).Draw(t, "items")
		p, err := scope{}.compile(map[string]any{"$unordered": items})
		if err != nil || !p.Matches(rapid.Permutation(items).Draw(t, "order")) || p.Matches(append(items, nil)) {
			t.Fatal("wrong match", err)
		}
	})
}

func TestNumbersCompareAsFractions(t *testing.T) {
	numbers := rapid.StringMatching(`-?(0|[12][01]{0,2})(\.[01]{1,3})?([eE][-+]?0?[0-3])?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		got := parseDecimal(json.Number(a)).compare(parseDecimal(json.Number(b)))
		if got != x.Cmp(y) || sameNumber(json.Number(a), json.Number(b)) != (got == 0) {
			t.Fatalf("got %d, want %d", got, x.Cmp(y))
		}
	})
}

func TestPairIsAsGoodAsTryingEverything(t *testing.T) {
	const offers = 5
	rapid.Check(t, func(t *rapid.T) {
		suits := rapid.SliceOfN(rapid.IntRange(0, 1<<offers-1), 0, 6).Draw(t, "suits")
		var best func(want, used int) int
		best = func(want, used int) int {
			if want == len(suits) {
				return 0
			}
			most := best(want+1, used)
			for offer := range offers {
				if bit := 1 << offer; suits[want]&^used&bit != 0 {
					most = max(most, 1+best(want+1, used|bit))
				}
			}
			return most
		}
		fits := func(want, offer int) bool { return suits[want]>>offer&1 == 1 }
		taken := map[int]bool{}
		lists := make([][]int, len(suits))
		for i := range len(suits) * offers {
			if want, offer := i/offers, i%offers; fits(want, offer) {
				lists[want] = append(lists[want], offer)
			}
		}
		for want, offer := range Pair(lists, offers) {
			if offer >= 0 {
				if taken[offer] || !fits(want, offer) {
					t.Fatalf("want %d cannot have offer %d", want, offer)
				}
				taken[offer] = true
			}
		}
		if len(taken) != best(0, 0) {
			t.Fatalf("paired %d, could pair %d", len(taken), best(0, 0))
		}
	})
}
