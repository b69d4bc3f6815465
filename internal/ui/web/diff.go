package web

import (
	"fmt"
	"slices"

	"ocena"
	"ocena/internal/parts/store"
	"ocena/internal/tools/diff"
	"ocena/internal/ui/report"
)

const (
	offeredRuns  = 40
	shownChanges = 100
	shownTouched = 20
)

type diffView struct {
	// From and To offer the runs to choose from.
	From, To []choice
	// Sides is empty where there is no earlier run to compare with.
	Sides      []side
	Verdict    mark
	Figures    string
	Remarks    []string
	Measures   *table
	Moves      *table
	Rows       []diffRow
	NoRows     string
	Pager      pager
	Underneath []underneath
	Tools      string
	LeftOut    int
}

type side struct {
	Letter string
	*diff.Side
}

type diffRow struct {
	report.CaseRow
	Href string
}

type underneath struct {
	Kind, What string
	// Touched counts the cases whose requests it is in, and Cases are the first of them.
	Touched int
	Cases   []caseLink
	Lines   []line
}

type caseLink struct{ ID, Href string }

type line struct{ Class, Text string }

func diffPage(r *request) (*view, error) {
	to, err := r.run("b")
	if err != nil {
		return nil, err
	}
	var from *store.Run
	if r.query.Get("a") == "" {
		from, err = r.previous(to)
	} else {
		from, err = r.run("a")
	}
	if err != nil {
		return nil, err
	}
	if from != nil && r.query.Has("case") {
		return transcriptsPage(r, from, to)
	}
	recent, err := to.Store().Runs(r.ctx, store.Filter{Limit: offeredRuns, NoBisects: true})
	if err != nil {
		return nil, err
	}
	v := &diffView{From: offerRuns(recent, from), To: offerRuns(recent, to)}
	if from != nil {
		d, err := diff.Runs(r.ctx, r.project, from, to)
		if err != nil {
			return nil, err
		}
		v.describe(r, d)
	}
	return &view{template: "diff", title: "Diff", data: v}, nil
}

func offerRuns(runs []*store.Run, chosen *store.Run) (options []choice) {
	isChosen := func(run *store.Run) bool { return chosen != nil && run.ID == chosen.ID }
	if chosen != nil && !slices.ContainsFunc(runs, isChosen) {
		runs = append(slices.Clip(runs), chosen)
	}
	for _, run := range runs {
		text := fmt.Sprintf("%s · %s · %s", report.Commit(run), when(run.StartedAt), report.Series(run))
		options = append(options, choice{Text: text, Value: run.ID, Current: isChosen(run)})
	}
	return options
}

func (v *diffView) describe(r *request, d *diff.Diff) {
	verdict, figures := report.Conclusion(d)
	v.Sides, v.Verdict, v.Figures = []side{{"A", d.A}, {"B", d.B}}, styled(verdict), figures
	v.Remarks, v.Tools = report.Remarks(d), report.ToolCounts(d)
	v.Measures, v.NoRows = tableOf(report.Measures(d), nil), report.NoCaseDiffers(d)
	moves := report.Moves(d)
	v.Moves = tableOf(moves, func(i int) string {
		return link("/diff", "a", d.A.ID, "b", d.B.ID, "case", moves.Rows[i][0].Text)
	})
	var rows []report.CaseRow
	rows, v.Pager = paged(r, report.CaseRows(d))
	for _, row := range rows {
		href := link("/diff", "a", d.A.ID, "b", d.B.ID, "case", row.ID)
		switch diff.Change(row.Change.Text) {
		case diff.Added:
			href = link("/trial", "run", d.B.ID, "case", row.ID)
		case diff.Removed:
			href = link("/trial", "run", d.A.ID, "case", row.ID)
		}
		v.Rows = append(v.Rows, diffRow{row, href})
	}
	for _, changed := range first(report.Underneath(d), shownChanges, &v.LeftOut) {
		u := underneath{Kind: changed.Kind, What: report.What(&changed), Touched: len(changed.Cases), Lines: r.hunks(changed.Diff)}
		for _, id := range first(changed.Cases, shownTouched, new(int)) {
			u.Cases = append(u.Cases, caseLink{id, link("/diff", "a", d.A.ID, "b", d.B.ID, "case", id)})
		}
		v.Underneath = append(v.Underneath, u)
	}
}

func (r *request) hunks(hunks string) (lines []line) {
	if hunks == "" {
		return nil
	}
	for _, text := range report.Hunks(r.project.Secrets().Hide(hunks)) {
		lines = append(lines, diffLine(text))
	}
	return lines
}

// transcriptsView is one case in two runs, turn by turn.
type transcriptsView struct {
	ID, Back string
	Sides    [2]trialSide
	// Parted is the turn in which the two first differ, or 0.
	Parted int
	// Shared are the turns before that. A side of a Row is nil after its last turn.
	Shared []turn
	Rows   [][2]*turn
	Cut    bool
	// Requests says where the observed requests first differ, and RequestLines how.
	Requests     string
	RequestLines []line
}

type trialSide struct {
	Letter, Href string
	*trialView
	// Kind and Step are the first thing that this side did differently.
	Kind string
	Step []span
}

func transcriptsPage(r *request, from, to *store.Run) (*view, error) {
	t, err := diff.CaseTranscripts(r.ctx, r.project, from, to, r.query.Get("case"))
	if err != nil {
		return nil, err
	}
	v := &transcriptsView{ID: t.ID, Back: link("/diff", "a", from.ID, "b", to.ID)}
	if t.Requests != nil {
		v.Requests = report.Requests(t.Requests)
		v.RequestLines = r.hunks(t.Requests.Diff)
	}
	runs, trials, rest := []*store.Run{from, to}, []*ocena.Trial{t.A, t.B}, [][]diff.Step{t.OnlyA, t.OnlyB}
	var steps [2]string
	var turns [2][]turn
	for i, trial := range trials {
		s := trialSide{Letter: "AB"[i : i+1], Href: trialLink(runs[i].ID, t.ID, trial.N), trialView: viewTrial(runs[i], nil, trial, chatBytes/2, r.project.Secrets())}
		if len(rest[i]) > 0 {
			step := rest[i][0]
			s.Kind, steps[i] = step.Kind, r.project.Secrets().Hide(step.Text)
			if v.Parted == 0 || step.Turn < v.Parted {
				v.Parted = step.Turn
			}
		}
		if s.Chat != nil {
			turns[i] = s.Chat.Turns
		}
		v.Sides[i], v.Cut = s, v.Cut || s.Cut
	}
	v.Sides[0].Step, v.Sides[1].Step = contrast(steps[0], steps[1]), contrast(steps[1], steps[0])
	for n := range max(len(turns[0]), len(turns[1])) {
		var row [2]*turn
		for i := range row {
			if n < len(turns[i]) {
				row[i] = &turns[i][n]
			}
		}
		if n+1 < v.Parted && row[1] != nil {
			v.Shared = append(v.Shared, *row[1])
		} else {
			v.Rows = append(v.Rows, row)
		}
	}
	return &view{template: "transcripts", title: t.ID + " in two runs", data: v}, nil
}

// contrast marks the words of text between the start and the end that it shares with other.
func contrast(text, other string) []span {
	from, shared := 0, min(len(text), len(other))
	for from < shared && text[from] == other[from] {
		from++
	}
	end := 0
	for from+end < shared && text[len(text)-1-end] == other[len(other)-1-end] {
		end++
	}
	inWord := func(b byte) bool { return b >= 0x80 || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z') }
	to := len(text) - end
	for from > 0 && inWord(text[from-1]) {
		from--
	}
	for to < len(text) && inWord(text[to]) {
		to++
	}
	c := cutter{limit: 2 * surroundings}
	return slices.Concat(c.text(text[:from]), c.text(text[from:to], text[from:to]), c.text(text[to:]))
}
