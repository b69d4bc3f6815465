//go:build unix

package drafts

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ocena/internal/parts/traces"
	"ocena/internal/parts/traces/otlp"
	"ocena/internal/tools/importer/langfuse"
)

// BenchmarkImport takes the worst order, in which each trace's three spans lie
// a third of the file apart. Every trace has a session and makes its own draft.
// The peak is the whole process's, so the sizes go upward.
func BenchmarkImport(b *testing.B) {
	const maxMiB = 300
	for _, n := range []int{10_000, 100_000} {
		for _, format := range []traces.Format{langfuse.Format(), otlp.Format()} {
			b.Run(fmt.Sprint(format.Name, "/", n), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "export.jsonl")
				writeExport(path, format.Name, n)
				b.SetBytes(must(os.Stat(path)).Size())
				before, _ := used()
				for b.Loop() {
					f, _ := project(b)
					if report := must(f.Import(b.Context(), from(format, path, ""), nil)); report.Added != n {
						b.Fatalf("%d drafts; skipped %v", report.Added, report.Skipped)
					}
				}
				after, peak := used()
				b.ReportMetric(peak, "peak-MiB")
				b.ReportMetric(float64((after-before).Microseconds())/float64(b.N*n), "CPU-µs/trace")
				if peak > maxMiB {
					b.Errorf("the peak of %.0f MiB is over %d", peak, maxMiB)
				}
			})
		}
	}
}

func used() (cpu time.Duration, peakMiB float64) {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	if peakMiB = float64(usage.Maxrss) / 1024; runtime.GOOS == "darwin" {
		peakMiB /= 1024
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), peakMiB
}

func writeExport(path, format string, n int) {
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	letters := strings.NewReplacer("0", "a", "1", "b", "2", "c", "3", "d", "4", "e", "5", "f", "6", "g", "7", "h", "8", "i", "9", "j")
	for span, kind := range []string{"TOOL", "GENERATION", "AGENT"} {
		for i := range n {
			question := fmt.Sprintf("My %s-brand shoes from order %d arrived torn. Refund them and write to kim%d@post.example.", letters.Replace(strconv.Itoa(i)), 10000+i, i)
			arguments := fmt.Sprintf(`{"order_id":"%d"}`, 10000+i)
			input, output := question, "Hi Kim, I have refunded $98.00 to your card. It should show within 5 business days."
			switch kind {
			case "TOOL":
				input, output = arguments, `{"refunded":98.00,"customer":{"name":"Kim Holm","phone":"+1 415 867 5309"}}`
			case "GENERATION":
				input = fmt.Sprintf(`[{"role":"system","content":%q},{"role":"user","content":%q}]`, strings.Repeat("Follow the returns policy. ", 20), question)
				output = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":"call_%d","function":{"name":"refund","arguments":%q}}]}`, i, arguments)
			}
			parent := "3"
			if kind == "AGENT" {
				parent = ""
			}
			if format == "langfuse" {
				fmt.Fprintf(out, `{"id":"%d","traceId":"%032x","parentObservationId":%q,"sessionId":"s%d","type":%q,"name":"refund","startTime":"2026-08-01T09:00:0%dZ","input":%q,"output":%q}`+"\n",
					span+1, i+1, parent, i, kind, 3-span, input, output)
				continue
			}
			const pair = `{"key":%q,"value":{"stringValue":%q}}`
			fmt.Fprintf(out, `{"resourceSpans":[{"scopeSpans":[{"spans":[{"spanId":"%d","traceId":"%032x","parentSpanId":%q,"name":"refund","startTimeUnixNano":"%d","attributes":[`+pair+","+pair+","+pair+","+pair+"]}]}]}]}\n",
				span+1, i+1, parent, 3-span, "openinference.span.kind", strings.Replace(kind, "GENERATION", "LLM", 1), "session.id", fmt.Sprint("s", i), "input.value", input, "output.value", output)
		}
	}
	must(0, out.Flush())
	must(0, file.Close())
}
