// Package report writes runs of one workload as a single HTML page that needs
// no network.
//
// The template lays out the figures. The charts, the table of jobs and their stories
// are drawn by the scripts in assets, from data that is packed into the page.
package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/berth/berth/examples/replay/internal/backlog"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

//go:embed assets
var assets embed.FS

// scripts make one module, in this order.
var scripts = []string{"dom.js", "format.js", "chart.js", "story.js", "jobs.js", "main.js"}

const (
	maxNotes     = 50
	maxNoteRunes = 400
	maxGroups    = 12
)

type page struct {
	Title    string
	Workload *sim.Workload
	Runs     summary.Runs
	// Views has what the page says of each run by itself.
	Views               []view
	Breakdowns          []summary.Breakdown
	Waits               []summary.Table
	Failures, Placement []summary.Table

	HasQuotas                       bool
	OmittedResources, OmittedQuotas int
	Notes                           []string
	OmittedNotes                    int
	Selection                       selection

	Data       string
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

type view struct {
	*summary.Summary
	Findings []finding
	// Groups are the largest groups of waiting jobs, and Others counts the jobs of the rest.
	Groups []*backlog.Group
	Others int
}

// A comparison is a table with what the template needs to head its columns.
type comparison struct {
	summary.Table
	Runs summary.Runs
	// Bars is the value that fills a bar, or zero for a table of unlike figures.
	Bars float64
}

// Write writes the page for runs of w, each of which has been ended.
func Write(out io.Writer, title string, w *sim.Workload, runs []*Recorder) error {
	p := page{Title: title, Workload: w, Failures: failures(runs), Placement: placement(runs)}
	for _, r := range runs {
		p.Runs = append(p.Runs, r.summary)
		p.note(r.summary.Config+": not as expected", r.summary.Mismatches)
		p.note(r.summary.Config, r.summary.Warnings)
	}
	p.Breakdowns = p.Runs.Breakdowns(w)
	if p.Runs.Timed() {
		p.Waits = summary.WithRows(causes(runs), spreadOfWaits(w, runs))
	}
	for i, r := range runs {
		p.Views = append(p.Views, newView(r.summary, findings(w, runs, i, p.Breakdowns)))
	}
	c := newCharts(runs)
	p.HasQuotas, p.OmittedResources, p.OmittedQuotas = len(c.Quotas) > 0, c.omittedResources, c.omittedQuotas

	var err error
	if p.Data, p.Selection, err = packData(w, runs, c); err != nil {
		return err
	}
	if err := p.loadAssets(); err != nil {
		return err
	}
	t, err := template.New("page.html").Funcs(p.functions()).ParseFS(assets, "assets/*.html")
	if err != nil {
		return err
	}
	return t.Execute(out, p)
}

func newView(s *summary.Summary, findings []finding) view {
	v := view{Summary: s, Findings: findings, Groups: s.Backlog.Groups[:min(len(s.Backlog.Groups), maxGroups)], Others: len(s.Waiting)}
	for _, g := range v.Groups {
		v.Others -= len(g.Jobs)
	}
	return v
}

// AnyWaiting reports whether some run ends with jobs waiting.
func (p page) AnyWaiting() bool {
	return slices.ContainsFunc(p.Runs, func(s *summary.Summary) bool { return len(s.Waiting) > 0 })
}

func (p *page) note(source string, texts []string) {
	for _, text := range texts {
		if len(p.Notes) < maxNotes {
			p.Notes = append(p.Notes, fmt.Sprintf("%s: %.*s", source, maxNoteRunes, text))
		} else {
			p.OmittedNotes++
		}
	}
}

// loadAssets reads the style and the script. The page's policy lets no other script run.
func (p *page) loadAssets() error {
	var script []byte
	for _, name := range scripts {
		text, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return err
		}
		// A browser hashes the script with its line ends as "\n", whatever a checkout has.
		script = append(script, slices.DeleteFunc(text, func(c byte) bool { return c == '\r' })...)
	}
	style, err := assets.ReadFile("assets/page.css")
	hash := sha256.Sum256(script)
	p.Style, p.Script, p.ScriptHash = template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(hash[:])
	return err
}

func (p *page) functions() template.FuncMap {
	return template.FuncMap{
		"count":   words.Count,
		"counted": words.Counted,
		"span":    words.Span,
		"amount":  words.Amount,
		"minus":   func(a, b int) int { return a - b },
		"percent": func(part, whole float64) string { return fmt.Sprintf("%.1f%%", 100*part/whole) },
		"figures": func(t summary.Table) comparison { return comparison{Table: t, Runs: p.Runs} },
		"bars": func(t summary.Table) comparison {
			return comparison{Table: t, Runs: p.Runs, Bars: max(t.Whole, t.Peak())}
		},
		"jobName": func(job int) string { return p.Workload.Jobs[job].Name },
	}
}
