//go:build unix

package main

import (
	"testing"

	"ocena/internal/testenv/pgtest"
)

func TestWorkersReadASampleOfADataset(t *testing.T) {
	t.Parallel()
	m := newTeam(t, pgtest.URL(t), 0, alwaysOK)
	m.write("evals/ocena.yaml", "datasets: {rows: {file: rows.csv, columns: {input: Q, equals: A}}}\n")
	m.write("rows.csv", "Q,A\none,ok\ntwo,ok\nthree,ok\n")
	m.start("worker")
	m.start("run --distributed --sample 2").exits(0, "2/2 pass")
	m.wantCalls(2)
}
