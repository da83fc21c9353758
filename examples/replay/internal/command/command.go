// Package command is the replay command behind its main function.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth/examples/replay/internal/report"
	"github.com/berth/berth/examples/replay/internal/story"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

// The exit statuses.
const (
	exitOK         = 0
	exitUnexpected = 1
	exitBadInput   = 2
)

// maxShown bounds the warnings and mismatches of one run on standard error.
const maxShown = 30

// Run carries out a command line, and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	summaries, err := run(ctx, args, stdout, stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
	case errors.Is(err, errShown):
		return exitBadInput
	case err != nil:
		for _, each := range multierr.Errors(err) {
			say(stderr, "replay: %v", each)
		}
		return exitBadInput
	case slices.ContainsFunc(summaries, func(s *summary.Summary) bool { return len(s.Mismatches) > 0 }):
		return exitUnexpected
	}
	return exitOK
}

// say writes one line to standard error, where a failure has nowhere to be told.
func say(stderr io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(stderr, words.Printable(fmt.Sprintf(format, args...)))
}

// A replay is one call of the command.
type replay struct {
	flags *flags
	*inputs
	stderr    io.Writer
	log, page *output
	summaries summary.Runs
	recorders []*report.Recorder
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (_ []*summary.Summary, err error) {
	r := replay{stderr: stderr}
	if r.flags, err = parseFlags(args, stderr); err != nil {
		return nil, err
	}
	if r.inputs, err = load(r.flags); err != nil {
		return nil, err
	}
	if r.script != nil {
		return nil, r.runScript(stdout)
	}
	limitGarbage(r.Workload)
	if err := r.runAll(ctx); err != nil {
		return nil, err
	}
	return r.summaries, r.print(stdout)
}

// runScript replays exact calls, which have no simulated host and so no summary.
func (r *replay) runScript(stdout io.Writer) error {
	p := r.policies[0]
	r.complain("warning", "", p.warnings())
	return within(r.flags.workload(), r.script.Replay(stdout, r.options(p)))
}

// runAll opens the output files first, so that a bad path costs no long run.
func (r *replay) runAll(ctx context.Context) (err error) {
	if r.log, err = openOutput(r.flags.decisions); err != nil {
		return err
	}
	defer multierr.AppendFunc(&err, r.log.close)
	if r.page, err = openOutput(r.flags.html); err != nil {
		return err
	}
	defer multierr.AppendFunc(&err, r.page.close)
	for _, p := range r.policies {
		if err := r.runOne(ctx, p); err != nil {
			return err
		}
	}
	if r.page != nil {
		if err := report.Write(r.page, r.title, r.Workload, r.recorders); err != nil {
			return err
		}
	}
	return multierr.Append(r.log.commit(), r.page.commit())
}

func (r *replay) runOne(ctx context.Context, p policy) error {
	check, column := r.NewCheck(), ""
	if len(r.policies) > 1 {
		column = p.name
	}
	progress := startProgress(r.stderr, p.name, len(r.Workload.Jobs))
	opts := []sim.Option{sim.OnDecision(check.Record), sim.OnInstant(progress.instant)}
	if r.log != nil {
		opts = append(opts, sim.OnDecision(r.log.decisionWriter(column)))
	}
	var tale *story.Journal
	if r.explained >= 0 {
		tale = story.New(r.Workload, []int{r.explained})
		opts = append(opts, tale.Options()...)
	}
	var recorder *report.Recorder
	if r.page != nil {
		recorder = report.NewRecorder(r.Workload)
		opts = append(opts, recorder.Options()...)
	}
	result, err := sim.Run(ctx, r.Workload, r.options(p), opts...)
	progress.stop()
	if err != nil {
		return within(r.flags.workload(), err)
	}

	s := summary.New(p.name, r.Workload, result)
	s.Actual = summary.NewActual(r.actualWaits)
	s.Warnings = append(p.warnings(), s.Warnings...)
	result.Warnings = s.Warnings
	if err := r.ask(ctx, p, s); err != nil {
		return err
	}
	s.Mismatches = check.Mismatches(result)
	if tale != nil {
		tale.End(result, s.Backlog.Reasons())
		s.Story = story.Lines(slices.Insert(tale.Story(r.explained), 0, story.Submission(&r.Workload.Jobs[r.explained])))
	}
	result.Scheduler = nil // a comparison need not keep every run's
	if recorder != nil {
		recorder.End(s)
	}
	r.summaries, r.recorders = append(r.summaries, s), append(r.recorders, recorder)
	r.complain("warning", column, s.Warnings)
	r.complain("not as expected", column, s.Mismatches)
	return nil
}

func (r *replay) options(p policy) func() []scheduler.Option {
	if r.flags.noShortcuts {
		return func() []scheduler.Option { return append(p.Options(), scheduler.WithoutShortcuts()) }
	}
	return p.Options
}

func (p policy) warnings() []string {
	texts := []string{}
	for _, w := range p.Warnings {
		texts = append(texts, "configuration: "+w.String())
	}
	return texts
}

func (r *replay) complain(kind, column string, texts []string) {
	if column != "" {
		kind += " with " + column
	}
	for _, text := range texts[:min(len(texts), maxShown)] {
		say(r.stderr, "%s: %s", kind, text)
	}
	if len(texts) > maxShown {
		say(r.stderr, "%s: and %d more, which -json lists", kind, len(texts)-maxShown)
	}
}

func (r *replay) print(stdout io.Writer) error {
	if !r.flags.json {
		return r.summaries.Print(stdout, r.title, r.Workload)
	}
	out := json.NewEncoder(stdout)
	out.SetEscapeHTML(false)
	if len(r.summaries) == 1 {
		return out.Encode(r.summaries[0])
	}
	return out.Encode(map[string][]*summary.Summary{"runs": r.summaries})
}
