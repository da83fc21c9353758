// Package swf reads logs in the Standard Workload Format of Dror Feitelson's
// Parallel Workloads Archive.
package swf

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// maxTasks bounds the tasks of a whole log, and so the length of its replay.
const maxTasks = 500_000_000

// The fields that are read, numbered from 1 as the format does.
const (
	fieldNumber    = 1
	fieldSubmit    = 2
	fieldRuntime   = 4
	fieldAllocated = 5
	fieldRequested = 8
	fieldExpected  = 9
)

// Read reads a log, plain or gzipped, as a stream.
//
// The cluster has MaxProcs nodes, or else MaxNodes, with one CPU each. A job is
// named by its number, and is a gang of as many one-CPU tasks as it requested,
// or was given where that is not known. Its requested time is its expected
// runtime. Jobs without a positive runtime and size are counted in a warning.
//
// An error lists each fault with its line and field, and matches
// [berth.ErrInvalid]. The file's name is only used in messages.
func Read(file string, r io.Reader) (*sim.Workload, error) {
	l := log{Faults: input.Faults{File: file}}
	if text, err := unpack(r); err != nil {
		l.unreadable(err)
	} else {
		l.scan(text)
	}
	if err := l.Err(); err != nil {
		return nil, err
	}
	return l.workload(), nil
}

func unpack(r io.Reader) (io.Reader, error) {
	b := bufio.NewReader(input.Bounded(r, input.MaxTraceBytes))
	magic, err := b.Peek(2)
	if bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return gzip.NewReader(b)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return b, err
}

// unreadable notes why the file could not be read to its end.
func (l *log) unreadable(err error) {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		l.Addf(0, "", "the gzip data ends too soon: the file is cut short")
	case corrupt:
		l.Addf(0, "", "the gzip data is damaged: %v", err)
	default:
		l.Add(0, "", err)
	}
}

// A record is all that is kept of a job until the file is known to be good.
type record struct {
	number                int64
	at, runtime, expected time.Duration
	size, line            int32
}

type log struct {
	input.Faults
	line               int
	maxProcs, maxNodes int64
	badSize            bool
	records            []record
	jobLines, skipped  int
	tasks              int64
	titles             int
	fields             []string
}

// size returns the number of nodes, or 0 if the header does not give it.
func (l *log) size() int64 { return cmp.Or(l.maxProcs, l.maxNodes) }

func (l *log) scan(r io.Reader) {
	lines := bufio.NewScanner(input.Lines(r))
	lines.Buffer(nil, 2*input.MaxLineBytes)
	for !l.Full() && lines.Scan() && lines.Err() == nil {
		l.line++
		switch line := bytes.TrimSpace(lines.Bytes()); {
		case len(line) == 0:
		case line[0] == ';' || line[0] == '#':
			l.readComment(line[1:])
		case l.jobLines == 0 && !mostlyNumbers(line):
			if l.titles++; l.titles > input.MaxTitleLines {
				l.Addf(l.line, "", "found no job in %d lines of text: the file must be an SWF log, plain or gzipped", l.titles)
				return
			}
		default:
			l.readJob(string(line))
		}
		if l.jobLines > sim.MaxJobs || l.tasks > maxTasks {
			l.Addf(l.line, "", "the log is beyond the limit of %d jobs or %d tasks", sim.MaxJobs, maxTasks)
			return
		}
	}
	switch {
	case lines.Err() != nil:
		l.unreadable(lines.Err())
	case l.jobLines == 0:
		l.Addf(0, "", "found no job lines: the file must be an SWF log, plain or gzipped")
	case l.size() > 0:
		l.checkBacklog()
	case !l.badSize:
		l.Addf(0, "", `the header does not give the cluster's size: add a line such as "; MaxProcs: 128"`)
	}
}

// mostlyNumbers tells a job from a title by counting its words, so that a
// job with one mistyped field is a fault and not a title.
func mostlyNumbers(line []byte) bool {
	numbers, words := 0, 0
	for word := range bytes.FieldsFuncSeq(line, func(r rune) bool { return isSpace(r) || isSeparator(r) }) {
		if len(bytes.Trim(word, "+-.0123456789")) == 0 {
			numbers++
		} else {
			words++
		}
	}
	return numbers > 0 && numbers >= words
}

func isSpace(r rune) bool     { return r == ' ' || r == '\t' || r == '\u00a0' }
func isSeparator(r rune) bool { return r == ',' || r == ';' }

func (l *log) readComment(comment []byte) {
	key, value, _ := bytes.Cut(comment, []byte(":"))
	var into *int64
	switch key = bytes.TrimSpace(key); {
	case bytes.EqualFold(key, []byte("MaxProcs")):
		into = &l.maxProcs
	case bytes.EqualFold(key, []byte("MaxNodes")):
		into = &l.maxNodes
	default:
		return
	}
	// Some logs go on with the sizes of their partitions.
	if words := strings.Fields(string(value)); len(words) > 0 {
		n, err := input.Whole(strings.TrimRight(words[0], ",;"), -1, sim.MaxNodes)
		l.check(string(key), err)
		*into, l.badSize = max(*into, n), l.badSize || err != nil
	}
}

func (l *log) check(field string, err error) {
	if err != nil {
		l.Add(l.line, field, err)
	}
}

// split divides a line at white space or, if it has too little of that, at the
// commas or semicolons of a spreadsheet.
func (l *log) split(line string) {
	l.fields = l.fields[:0]
	for f := range strings.FieldsSeq(line) {
		if l.fields = append(l.fields, strings.TrimSuffix(strings.TrimSuffix(f, ","), ";")); len(l.fields) == fieldExpected {
			return
		}
	}
	for _, separator := range []string{";", ","} {
		if strings.Count(line, separator) >= fieldExpected-1 {
			l.fields = strings.Split(line, separator)
			return
		}
	}
}

func (l *log) readJob(line string) {
	if strings.Trim(line, ", \t") == "" {
		return
	}
	l.jobLines++
	if l.split(line); len(l.fields) < fieldExpected {
		l.Addf(l.line, "", "a job has 18 fields, of which the first %d are needed, and this line has %d", fieldExpected, len(l.fields))
		return
	}
	r := record{
		line:     int32(l.line),
		number:   l.whole(fieldNumber, "job number", math.MaxInt64),
		at:       l.seconds(fieldSubmit, "submit time"),
		runtime:  l.seconds(fieldRuntime, "run time"),
		size:     int32(l.whole(fieldRequested, "requested processors", berth.MaxTasks)),
		expected: l.seconds(fieldExpected, "requested time"),
	}
	if r.size == -1 {
		r.size = int32(l.whole(fieldAllocated, "allocated processors", berth.MaxTasks))
	}
	switch {
	case r.runtime <= 0 || r.size <= 0:
		l.skipped++
	case r.at < 0:
		l.fault(fieldSubmit, "submit time", fmt.Errorf("%s is negative", l.fields[fieldSubmit-1]))
	default:
		l.records = append(input.Room(l.records), r)
		l.tasks += int64(r.size)
	}
}

func (l *log) fault(field int, name string, err error) {
	if err != nil {
		l.Add(l.line, fmt.Sprintf("field %d (%s)", field, name), err)
	}
}

func (l *log) whole(field int, name string, most int64) int64 {
	n, err := input.Whole(strings.TrimSpace(l.fields[field-1]), math.MinInt32, most)
	l.fault(field, name, err)
	return n
}

func (l *log) seconds(field int, name string) time.Duration {
	d, err := input.Seconds(strings.TrimSpace(l.fields[field-1]))
	l.fault(field, name, err)
	return d
}

func (l *log) workload() *sim.Workload {
	oneCPU := berth.Resources{berth.CPU: 1000}
	size := l.size()
	w := &sim.Workload{Nodes: make([]berth.Node, size), Jobs: make([]sim.Job, len(l.records))}
	width := len(strconv.FormatInt(size-1, 10))
	for i := range w.Nodes {
		w.Nodes[i] = berth.Node{Name: fmt.Sprintf("node-%0*d", width, i), Allocatable: oneCPU}
	}
	groups, annotations := map[int32][]berth.Group{}, map[time.Duration]map[string]string{}
	uses := make(map[int64]int32, len(l.records))
	for i, r := range l.records {
		if groups[r.size] == nil {
			groups[r.size] = []berth.Group{{Count: int(r.size), Request: oneCPU}}
		}
		if r.expected > 0 && annotations[r.expected] == nil {
			annotations[r.expected] = map[string]string{"kai.scheduler/expected-runtime": r.expected.String()}
		}
		name := strconv.FormatInt(r.number, 10)
		if uses[r.number]++; uses[r.number] > 1 {
			name += fmt.Sprintf("#%d", uses[r.number])
		}
		w.Jobs[i] = sim.Job{Job: berth.Job{Name: name, Groups: groups[r.size], Annotations: annotations[r.expected]}, At: r.at, Runtime: r.runtime}
	}
	warn := func(count int, noun, format string) {
		if count > 1 {
			noun += "s"
		}
		if count > 0 {
			w.Warnings = append(w.Warnings, l.File+": "+fmt.Sprintf(format, count, noun))
		}
	}
	warn(l.skipped, "job", "skipped %d %s without a positive runtime or size")
	warn(len(l.records)-len(uses), "job", `renamed %d %s whose number came before, in the form "7#2"`)
	warn(l.titles, "line", "passed over %d %s of text above the first job")
	return w
}
