package stats

import (
	"math"
	"testing"
)

func TestHolm(t *testing.T) {
	want := []float64{0.04, 0.09, 0.09, 0.025, 0.9}
	for i, got := range Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.9}) {
		if math.Abs(got-want[i]) > 1e-12 {
			t.Errorf("p-value %d is %v, want %v", i, got, want[i])
		}
	}
}
