package ocena

// Score is how well one trial did on one measure, from 0 to 1.
type Score struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}
