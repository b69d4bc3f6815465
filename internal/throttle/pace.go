package throttle

import (
	"math"
	"time"
)

// pace decides when the next request may start.
type pace struct {
	pinned time.Duration // the gap that rpm asks for
	last   time.Time     // when the latest request started
	resume time.Time     // the end of the endpoint's Retry-After

	// The vendor accepts allowance more requests before refill.
	allowance int
	refill    time.Time

	// rate is the requests a second that a rate-limited endpoint seems to
	// accept, or 0 for no limit. It is set anew at the end of each pause.
	rate      float64
	since     time.Time
	searching bool          // the rate is a poor guess, so it rises fast
	pause     time.Duration // non-zero until the rate is set for this pause
	paused    time.Time
	accepted  []time.Time // the latest starts since the last pause, less the refused
	misses    int         // pauses in a row that a lower rate did not put off
}

const (
	// remembered bounds the starts that a rate is measured on.
	remembered = 4096
	// plateau is how long a measured rate is kept before a higher one is tried.
	// A try that fails costs a pause, so tries must be rare.
	plateau = 20 * time.Second
)

// take claims a start at now, or says how long to wait before asking again.
func (p *pace) take(now time.Time) time.Duration {
	if now.Before(p.resume) {
		return p.resume.Sub(now)
	}
	if p.pause > 0 {
		p.measure(now)
	}
	if p.allowance <= 0 && now.Before(p.refill) {
		return p.refill.Sub(now)
	}
	gap := p.pinned
	if p.rate > 0 {
		gap = max(gap, time.Duration(float64(time.Second)/p.current(now)))
	}
	if next := p.last.Add(gap); now.Before(next) {
		return next.Sub(now)
	}
	p.last = now
	p.allowance--
	if len(p.accepted) == remembered {
		p.accepted = append(p.accepted[:0], p.accepted[remembered/2:]...)
	}
	p.accepted = append(p.accepted, now)
	return 0
}

// current stays just under the measured rate for a plateau, and then leaves
// it ever faster, in case the limit has gone.
func (p *pace) current(now time.Time) float64 {
	return p.rate * (0.98 + 0.02*math.Pow(float64(now.Sub(p.since))/float64(plateau), 6))
}

func (p *pace) answered(now time.Time) {
	if p.searching && p.pause == 0 {
		p.rate, p.since = min(p.rate*1.2, 1e6), now
	}
}

// hold keeps every request back until the given time.
func (p *pace) hold(until time.Time) {
	if until.After(p.resume) {
		p.resume = until
	}
}

// limited obeys a Retry-After, and has the rate measured once it is over, when
// it is known which of the requests in flight were refused too.
func (p *pace) limited(req *request, retryAfter time.Duration, now time.Time) {
	p.hold(now.Add(retryAfter))
	if req.sent.Before(p.since) && !p.searching {
		return
	}
	if n := len(p.accepted); n > 0 {
		p.accepted = p.accepted[:n-1]
	}
	if p.pause == 0 {
		p.pause, p.paused = retryAfter, now
	}
}

func (p *pace) measure(now time.Time) {
	span := max(p.pause, time.Second)
	recent := 0
	for _, start := range p.accepted {
		if p.paused.Sub(start) < span {
			recent++
		}
	}
	if p.misses++; len(p.accepted) >= 40 {
		p.misses = 0
	}
	slowest := 1 / span.Seconds()
	switch {
	case p.misses > 4: // the pace is not what the endpoint minds
		p.rate, p.searching, p.misses = 0, false, 0
	case p.rate == 0:
		p.rate, p.searching = max(float64(recent)/span.Seconds(), slowest), recent <= 2
	case p.searching:
		p.rate, p.searching = max(p.rate*0.8, slowest), false
	default:
		// The first measure may have counted a burst that the endpoint had
		// saved up. Over a whole cycle, the pause included, it cannot.
		cycle := float64(len(p.accepted)) / now.Sub(p.since).Seconds()
		p.rate = max(min(p.current(p.paused)*0.97, cycle*1.1), slowest)
	}
	p.since, p.pause, p.accepted = now, 0, p.accepted[:0]
}
