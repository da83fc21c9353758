// Package sacct reads a Slurm site's jobs, as this command prints them:
//
//	sacct -a -X -P -S 2026-01-01 -o JobID,User,Account,Partition,Submit,Start,End,Timelimit,State,NNodes,AllocTRES,ReqTRES
//
// Columns are found by name, in any order and letter case. The file may be
// gzipped, have another delimiter, or have been saved by a spreadsheet.
package sacct

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

const command = "sacct -a -X -P -S 2026-01-01 -o JobID,User,Account,Partition,Submit,Start,End,Timelimit,State,NNodes,AllocTRES,ReqTRES"

// A Log is a site's jobs on a cluster.
type Log struct {
	// Workload is the cluster, with the site's jobs in place of its own.
	Workload *sim.Workload
	// Waits has the time that each job really took from its submission to its start.
	Waits []time.Duration
}

// Read reads the output of sacct as jobs for the nodes, quotas and events of
// cluster, which it does not change.
//
// A row is a job, which arrives at its Submit, counted from the earliest, and runs
// from its Start to its End. Timelimit is its expected runtime. It is a gang of
// NNodes tasks that split its CPUs, memory and GPUs (as "nvidia.com/gpu") evenly,
// with any remainder on the first. Account is its quota, if the cluster has one of
// that name, and Partition its node selector, if nodes have the label "partition".
//
// Steps are passed over. Warnings count the jobs that never started or have not
// ended, which are skipped, and name the resources that no node has, which are
// left out.
//
// An error lists each fault with its line and column, and matches
// [berth.ErrInvalid]. The file's name is only used in messages.
func Read(file string, r io.Reader, cluster *sim.Workload) (*Log, error) {
	s := newSite(cluster)
	l := reader{Table: input.OpenTable(file, r, s.layout()), texts: map[string]string{}}
	for range l.Rows() {
		l.readRow()
	}
	switch {
	case l.Len() > 0 || len(l.records) > 0:
	case l.neverStarted+l.notEnded == 0:
		l.Addf(0, "", "every JobID has a dot, and so is a step and not a job")
	default:
		l.Addf(0, "", "no job in it has both started and ended. By default sacct prints only today's: run %s", command)
	}
	if l.Len() > 0 {
		return nil, l.Err()
	}
	log := s.log(&l)
	if l.Len() > 0 {
		return nil, l.Err()
	}
	return log, nil
}

func (s *site) layout() input.Layout {
	layout := input.Layout{
		Rows: "rows", Limit: input.MaxLines, Advice: "run " + command,
		Required: []string{"JobID", "Submit", "Start", "End", "NNodes", "AllocTRES"},
		Optional: []string{"JobIDRaw", "ReqTRES", "Timelimit", "TimelimitRaw", "State"},
		StandIns: map[string]string{"JobID": "JobIDRaw", "AllocTRES": "ReqTRES"},
		FreeText: []string{"JobName", "Comment", "AdminComment", "SystemComment", "Constraints", "Extra", "SubmitLine", "WorkDir", "StdIn", "StdOut", "StdErr"},
	}
	if len(s.quotas) > 0 {
		layout.Required = append(layout.Required, "Account")
	}
	if len(s.partitions) > 0 {
		layout.Required = append(layout.Required, "Partition")
	}
	return layout
}

// A record is all that is kept of a job until the file is known to be good.
type record struct {
	id, account string
	line        int
	// submit and start are seconds on the site's clock.
	submit, start  int64
	runtime, limit time.Duration
	request
}

// A request is what a job asks for. Jobs with the same one share their groups.
type request struct {
	tres
	partition string
}

type reader struct {
	*input.Table
	records []record
	// texts has one copy of each account and partition.
	texts map[string]string
	// These count the jobs that a warning is about.
	neverStarted, notEnded, clockChanged int
}

// either returns the first of two columns if the file has it, and else the second.
func (l *reader) either(column, standIn string) string {
	if l.Has(column) {
		return column
	}
	return standIn
}

func (l *reader) readRow() {
	idColumn := l.either("JobID", "JobIDRaw")
	if strings.Contains(l.Cell(idColumn), ".") {
		return // a step, which uses its job's resources
	}
	faults := l.Len()
	id := l.Name(idColumn)
	submit, start, end := l.time("Submit"), l.time("Start"), l.time("End")
	state := strings.ToUpper(l.Cell("State"))
	unallocated := l.Reaches("AllocTRES") && l.Optional("AllocTRES") == ""
	switch {
	case l.Len() > faults:
	case start.IsZero() || state == "PENDING" || unallocated && start.Equal(end):
		l.neverStarted++
	case end.IsZero() || slices.Contains([]string{"RUNNING", "SUSPENDED"}, state):
		l.notEnded++
	case submit.IsZero():
		l.Addf(l.Line, "Submit", "the job has run, and has no time of submission")
	case len(l.records) == sim.MaxJobs:
		l.Addf(l.Line, "", "there are more jobs than the limit of %d", sim.MaxJobs)
	default:
		l.records = append(input.Room(l.records), record{
			id: id, line: l.Line, account: l.shared("Account"),
			submit: submit.Unix(), start: start.Unix(), runtime: l.runtime(start, end), limit: l.timeLimit(),
			request: request{l.tres(), l.shared("Partition")},
		})
	}
}

// shared returns a cell whose text many rows have.
func (l *reader) shared(column string) string {
	text := l.Optional(column)
	if _, ok := l.texts[text]; !ok {
		text = strings.Clone(text)
		l.texts[text] = text
	}
	return l.texts[text]
}
