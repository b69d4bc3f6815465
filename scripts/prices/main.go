// Command prices rewrites the built-in price table, and its licence, from the table in LiteLLM's newest
// wheel on PyPI. Run it at the repository's top:
//
//	go run ./scripts/prices [WHEEL]
package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ocena/internal/parts/llm"
)

const (
	tablePath   = "internal/parts/llm/prices.json"
	licencePath = "internal/parts/llm/prices.LICENSE"
)

// newerJSON has models that came out after LiteLLM's table, from their vendors' pages. LiteLLM's entry wins.
//
//go:embed newer.json
var newerJSON []byte

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) > 0 {
		return convert(args[0])
	}
	dir, err := os.MkdirTemp("", "ocena-prices")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	pip := exec.Command("python3", "-m", "pip", "download", "--quiet",
		"--no-deps", "--only-binary=:all:", "--dest", dir, "litellm")
	pip.Stderr = os.Stderr
	if err := pip.Run(); err != nil {
		return fmt.Errorf("downloading litellm: %w", err)
	}
	wheels, _ := filepath.Glob(filepath.Join(dir, "litellm-*.whl"))
	if len(wheels) != 1 {
		return errors.New("pip left no wheel of litellm")
	}
	return convert(wheels[0])
}

func convert(path string) error {
	wheel, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer wheel.Close()
	licences, _ := fs.Glob(wheel, "litellm-*.dist-info/licenses/LICENSE")
	if len(licences) != 1 {
		return fmt.Errorf("%s holds no licence of litellm", path)
	}
	licence, licenceErr := fs.ReadFile(wheel, licences[0])
	source, sourceErr := fs.ReadFile(wheel, "litellm/model_prices_and_context_window_backup.json")
	if err := errors.Join(licenceErr, sourceErr); err != nil {
		return err
	}
	var rates map[string]llm.Rate
	if err := json.Unmarshal(newerJSON, &rates); err != nil {
		return err
	}
	listed, err := read(source, time.Now().Format(time.DateOnly))
	if err != nil {
		return err
	}
	maps.Copy(rates, listed)

	release, _, _ := strings.Cut(licences[0], ".dist-info")
	credit := "LiteLLM's model_prices_and_context_window.json (" + release + "), by Berri AI, under the MIT licence"
	notice := "prices.json is made from " + credit + ".\nLiteLLM's licence follows.\n\n" + string(licence)
	return errors.Join(
		os.WriteFile(tablePath, write(credit, rates), 0o666),
		os.WriteFile(licencePath, []byte(notice), 0o666),
	)
}

// write gives each price one line, with all the models that have it.
func write(credit string, rates map[string]llm.Rate) []byte {
	groups := map[string]*llm.Listing{}
	for _, id := range slices.Sorted(maps.Keys(rates)) {
		encoded, _ := json.Marshal(rates[id])
		group := cmp.Or(groups[string(encoded)], &llm.Listing{Rate: rates[id]})
		group.Models = append(group.Models, id)
		groups[string(encoded)] = group
	}
	var lines [][]byte
	for _, group := range groups {
		line, _ := json.Marshal(group)
		lines = append(lines, line)
	}
	slices.SortFunc(lines, bytes.Compare)
	return fmt.Appendf(nil, "{\"source\": %q, \"prices\": [\n%s\n]}\n", credit, bytes.Join(lines, []byte(",\n")))
}
