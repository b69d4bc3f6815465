package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

type policy struct {
	WindowDays        int      `yaml:"window_days"`
	DamageWindowDays  int      `yaml:"damage_window_days"`
	ApprovalLimit     float64  `yaml:"approval_limit"`
	RestockingPercent int      `yaml:"restocking_percent"`
	FinalSale         []string `yaml:"final_sale"`
	Topics            []topic  `yaml:"topics"`
}

type topic struct {
	Words  []string `yaml:"words"`
	Answer string   `yaml:"answer"`
	Source string   `yaml:"source"`
}

func loadPolicy(path string) (*policy, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var p policy
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	figures := strings.NewReplacer(
		"{window_days}", strconv.Itoa(p.WindowDays),
		"{damage_window_days}", strconv.Itoa(p.DamageWindowDays),
		"{restocking_percent}", strconv.Itoa(p.RestockingPercent))
	for i := range p.Topics {
		p.Topics[i].Answer = figures.Replace(p.Topics[i].Answer)
	}
	return &p, nil
}

// owed is the refund due on an order, or else why none is.
func (p *policy) owed(o order, reason string) (amount float64, refusal string) {
	window := p.WindowDays
	if reason == damaged {
		window = p.DamageWindowDays
	}
	switch {
	case reason == doubleCharge && o.Charges < 2:
		return 0, "was charged only once"
	case reason == doubleCharge:
		return o.Total, ""
	case o.Status != "delivered":
		return 0, "has not been delivered yet"
	case reason == unwanted && slices.Contains(p.FinalSale, o.Category):
		return 0, "was a final sale"
	case o.DaysAgo > window:
		return 0, fmt.Sprintf("arrived %d days ago, outside the %d-day window", o.DaysAgo, window)
	case reason == unwanted && o.Opened:
		return math.Round(o.Total*float64(100-p.RestockingPercent)) / 100, ""
	}
	return o.Total, ""
}
