// Package report writes runs of one workload as a single HTML page that needs
// no network.
package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/scheduler/sim"
)

//go:embed page.html page.css page.js
var files embed.FS

const (
	maxNotes     = 50
	maxNoteRunes = 400
	colours      = 6
)

type page struct {
	Title             string
	Runs              []*summary.Summary
	Figures, Losses   []summary.Row
	Resources, Quotas section
	Waits             chart
	Notes             []string
	OmittedNotes      int
	Jobs              packedJobs
}

type section struct {
	Charts  []chart
	Omitted int
}

// Write writes the page for runs of w, each of which has been ended.
func Write(out io.Writer, title string, w *sim.Workload, runs []*Recorder) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"count":   summary.Count,
		"counted": summary.Counted,
		"colour":  func(run int) int { return run % colours },
	}).ParseFS(files, "page.*")
	if err != nil {
		return err
	}
	p := page{Title: title, Waits: waitChart(w, runs)}
	var end time.Duration
	for _, r := range runs {
		p.Runs, end = append(p.Runs, r.summary), max(end, r.result.End)
		p.note(r.summary.Config+": not as expected", r.summary.Mismatches)
		p.note(r.summary.Config, r.summary.Warnings)
	}
	// The margin shows the state at the last instant, which lasts no time.
	end = max(end+end/30, time.Second)
	for _, r := range runs {
		r.resourceTime.advance(end)
		r.shareTime.advance(end)
	}
	p.Figures, p.Losses = summary.Figures(p.Runs), summary.Losses(p.Runs)
	p.Resources.Charts, p.Resources.Omitted = resourceCharts(runs, end.Seconds())
	p.Quotas.Charts, p.Quotas.Omitted = quotaCharts(runs, end.Seconds())
	if p.Jobs, err = packJobs(w, runs); err != nil {
		return err
	}
	return t.Execute(out, p)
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
