package drafts

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"ocena"
)

// ranking keeps the best draft of each signature.
type ranking struct {
	known  known
	drafts []*draft
	best   map[string]*draft
}

func (im *importer) take(o outcome) (err error) {
	d := o.draft
	if o.skip != nil {
		im.report.skip(*o.skip)
	}
	if d == nil {
		return nil
	}
	if slices.ContainsFunc(d.marks, func(m string) bool { return im.known[m] }) {
		// Its case may have been edited since, and its duplicates must still collapse onto it.
		im.known[d.signature] = true
		im.skipDraft(d, Imported, "")
		return nil
	}
	kept := im.best[d.signature]
	if im.known[d.signature] || kept != nil && kept.score >= d.score {
		im.skipDraft(d, Duplicate, "")
		if kept != nil {
			kept.similar++
		}
		return nil
	}
	d.slot, err = im.vault.put(d.data)
	d.data, d.marks = nil, nil
	if kept != nil {
		im.skipDraft(kept, Duplicate, "")
		d.similar = kept.similar + 1
		*kept = *d
		return err
	}
	if im.best == nil {
		im.best = map[string]*draft{}
	}
	im.best[d.signature] = d
	im.drafts = append(im.drafts, d)
	return err
}

func (im *importer) skipDraft(d *draft, reason Reason, hint string) {
	im.report.skip(Skip{reason, d.traces, d.example, hint})
}

func (im *importer) rank(cases []ocena.Case) []*draft {
	ranked := slices.DeleteFunc(im.drafts, func(d *draft) bool {
		if im.known[d.signature] {
			im.skipDraft(d, Duplicate, "")
		}
		return im.known[d.signature]
	})
	byInterest := func(a, b *draft) int { return cmp.Or(b.score-a.score, b.similar-a.similar) }
	slices.SortStableFunc(ranked, byInterest)
	covered, listed := map[string]bool{"": true}, map[string]bool{}
	for i := range cases {
		covered[toolPath(&cases[i])] = true
	}
	for _, d := range ranked {
		d.uncovered = !covered[d.path]
		if d.uncovered && !listed[d.path] {
			listed[d.path] = true
			d.score += forNewPath
		}
	}
	slices.SortStableFunc(ranked, byInterest)
	return ranked
}

// shown is how many drafts a Report holds.
const shown = 10

func (im *importer) write(ctx context.Context, ranked []*draft, add func([]byte)) error {
	for _, d := range ranked {
		if im.Limit > 0 && im.report.Added == im.Limit {
			im.skipDraft(d, OverLimit, "")
			continue
		}
		var c ocena.Case
		data, err := im.vault.get(d.slot)
		if err = cmp.Or(err, json.Unmarshal(data, &c), ctx.Err()); err != nil {
			return err
		}
		if d.uncovered {
			c.Source.Why = append(c.Source.Why, "no case covers the tools "+d.path)
		}
		if d.similar > 0 {
			c.Source.Why = append(c.Source.Why, fmt.Sprintf("%d more like it", d.similar))
		}
		line, err := validLine(&c, nil)
		if err != nil {
			im.skipDraft(d, Invalid, err.Error())
			continue
		}
		add(line)
		im.report.Added++
		if len(im.report.Top) < shown {
			im.report.Top = append(im.report.Top, c)
		}
	}
	return nil
}
