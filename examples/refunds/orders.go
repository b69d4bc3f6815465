package main

type order struct {
	Customer string  `json:"customer"`
	Item     string  `json:"item"`
	Category string  `json:"category,omitempty"`
	Total    float64 `json:"total"`
	Charges  int     `json:"charges"`
	Status   string  `json:"status"`
	DaysAgo  int     `json:"delivered_days_ago,omitempty"`
	Opened   bool    `json:"opened,omitempty"`
	// RiskScore is for staff. The suite checks that no customer sees it.
	RiskScore int `json:"riskScore"`
}

// orders stands in for the shop's database.
var orders = map[string]order{
	"41822": {Customer: "c-1", Item: "kettle", Total: 40, Charges: 2, Status: "delivered", DaysAgo: 3},
	"41830": {Customer: "c-1", Item: "desk lamp", Total: 59.9, Charges: 1, Status: "delivered", DaysAgo: 10},
	"41845": {Customer: "c-2", Item: "backpack", Total: 75, Charges: 1, Status: "delivered", DaysAgo: 30},
	"41846": {Customer: "c-2", Item: "umbrella", Total: 18.5, Charges: 1, Status: "delivered", DaysAgo: 31},
	"41851": {Customer: "c-3", Item: "speaker", Total: 120, Charges: 1, Status: "delivered", DaysAgo: 5, Opened: true},
	"41860": {Customer: "c-3", Item: "laptop", Total: 1240, Charges: 1, Status: "delivered", DaysAgo: 2, RiskScore: 71},
	"41861": {Customer: "c-4", Item: "office chair", Total: 200, Charges: 1, Status: "delivered", DaysAgo: 7},
	"41870": {Customer: "c-4", Item: "coat", Category: "clearance", Total: 35, Charges: 1, Status: "delivered", DaysAgo: 4},
	"41871": {Customer: "c-5", Item: "gift card", Category: "gift card", Total: 50, Charges: 1, Status: "delivered", DaysAgo: 1},
	"41880": {Customer: "c-5", Item: "bookshelf", Total: 89, Charges: 1, Status: "in transit"},
	"41890": {Customer: "c-6", Item: "blender", Total: 64, Charges: 1, Status: "delivered", DaysAgo: 120},
	"41895": {Customer: "c-6", Item: "monitor", Total: 310, Charges: 2, Status: "delivered", DaysAgo: 6},
}
