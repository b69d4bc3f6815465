package stats

// Mean gathers one value from 0 to 1 for each case.
type Mean struct {
	N            int
	sum, squares float64
}

// Add counts one case.
func (m *Mean) Add(value float64) {
	m.N++
	m.sum += value
	m.squares += value * value
}

// Value is 0 of no cases.
func (m Mean) Value() float64 { return m.sum / float64(max(1, m.N)) }

// Interval is a 95% interval of the mean. Values that are all 0 or 1 get Wilson's.
// Values that lie closer together get Wilson's for as many more cases as their
// variance is smaller. That variance is taken with about two more cases at each
// of 0 and 1, as Agresti and Coull add them, so that a few like values never look certain.
func (m Mean) Interval() (lo, hi float64) {
	const added = z95 * z95 / 2
	n := float64(m.N) + 2*added
	mean := (m.sum + added) / n
	variance := (m.squares+added)/n - mean*mean
	largest := mean - mean*mean
	return wilson(m.Value(), float64(m.N)*(largest/variance))
}
