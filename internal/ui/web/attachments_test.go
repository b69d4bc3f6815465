package web

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestAttachmentsAreShown(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, "")
	var picture bytes.Buffer
	p.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 37, 11))))
	p.write("evals/a.png", picture.String())
	p.write("evals/b.svg", `<svg xmlns="http://www.w3.org/2000/svg">`+hostile+`</svg>`)
	p.write("evals/c.html", "%PDF-1.4 "+hostile)
	p.write("evals/ocena.yaml", `{agents: {main: {url: "${AGENT_URL}"}}, judges: {strict: {provider: openai, model: m, base_url: "${JUDGE_URL}"}}}`)
	var cases strings.Builder
	for i := range 3 {
		const line = `{"id": "c%d", "input": "rude", "attachments": ["evals/a.png", "evals/b.svg", "evals/c.html"], "rubric": "Polite."}`
		fmt.Fprintf(&cases, line+"\n", i)
	}
	p.write("evals/cases.jsonl", cases.String())
	saved := p.saved(defaultLimits, p.run()).html
	for _, once := range []string{"data:image/png;base64,", "data:application/pdf;base64,"} {
		if n := strings.Count(saved, once); n != 1 {
			t.Errorf("the saved file holds %s %d times", once, n)
		}
	}

	server := httptest.NewServer(p.handler)
	t.Cleanup(server.Close)
	b := newBrowser(t)
	const visible = `[...document.querySelectorAll(".attachment > *")].filter((e) => e.offsetParent)`
	shows := func() {
		t.Helper()
		b.until(visible + `.some((e) => e.naturalWidth === 37)`)
		b.until(visible + `.some((e) => e.download === "c.html.pdf" && e.href.startsWith("data:application/pdf;"))`)
		b.value(visible + `.forEach((e) => { e.open = true })`)
		b.says("a.png (image/png", "b.svg (text/plain", hostile)
	}
	b.goes(chromedp.Navigate(server.URL + "/trial?case=c1"))
	shows()
	b.goes(chromedp.Navigate(server.URL + "/review"))
	b.goes(click("#draw"))
	shows()
	p.write("run.html", saved)
	b.do(chromedp.Navigate("file://" + filepath.ToSlash(filepath.Join(p.Dir, "run.html"))))
	b.value(`[...document.querySelectorAll("a[data-row]")].at(-1).click()`)
	shows()
}
