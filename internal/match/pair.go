package match

// Pair matches as many of n wants as possible with one of m offers each, no
// offer being used twice. It returns each want's offer, or -1. Where wants
// compete, the later one goes without.
//
// Taking the first offer that fits is not enough: a loose want could take the
// only offer that suits a strict one.
func Pair(n, m int, fits func(want, offer int) bool) []int {
	offerOf, holder := make([]int, n), make([]int, m)
	for offer := range holder {
		holder[offer] = -1
	}
	suits := make([][]int, n)
	tried := make([]int, m) // the last want, from 1, whose search visited the offer

	var place func(want, search int) bool
	place = func(want, search int) bool {
		for _, displace := range []bool{false, true} {
			for _, offer := range suits[want] {
				if holder[offer] >= 0 {
					if !displace || tried[offer] == search {
						continue
					}
					tried[offer] = search
					if !place(holder[offer], search) {
						continue
					}
				}
				holder[offer], offerOf[want] = want, offer
				return true
			}
		}
		return false
	}
	for want := range n {
		for offer := range m {
			if fits(want, offer) {
				suits[want] = append(suits[want], offer)
			}
		}
		offerOf[want] = -1
		place(want, want+1)
	}
	return offerOf
}
