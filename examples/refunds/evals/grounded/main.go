// Command grounded is a script check: every dollar amount in the reply must be
// one that the agent passed to a tool.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
)

func main() {
	var transcript struct {
		Output    string `json:"output"`
		ToolCalls []struct {
			Arguments struct{ Amount float64 } `json:"arguments"`
		} `json:"tool_calls"`
	}
	if err := json.NewDecoder(os.Stdin).Decode(&transcript); err != nil {
		log.Fatal(err) // a crash is an error, and never a verdict
	}
	known := map[string]bool{}
	for _, call := range transcript.ToolCalls {
		known[fmt.Sprintf("$%.2f", call.Arguments.Amount)] = true
	}
	for _, amount := range regexp.MustCompile(`\$\d+(\.\d+)?`).FindAllString(transcript.Output, -1) {
		if !known[amount] {
			fmt.Printf(`{"verdict": "fail", "reason": "no tool call has the amount %s"}`+"\n", amount)
			return
		}
	}
	fmt.Println("pass")
}
