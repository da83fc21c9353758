// Package swf reads logs in the Standard Workload Format of Dror Feitelson's
// Parallel Workloads Archive.
package swf

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// maxTasks bounds the tasks of a whole log, and so the length of its replay.
const maxTasks = 500_000_000

// A field is one of those that are read, numbered from 1 as the format does.
type field struct {
	number int
	place  string
}

var (
	fieldNumber    = field{1, "field 1 (job number)"}
	fieldSubmit    = field{2, "field 2 (submit time)"}
	fieldRuntime   = field{4, "field 4 (run time)"}
	fieldAllocated = field{5, "field 5 (allocated processors)"}
	fieldRequested = field{8, "field 8 (requested processors)"}
	fieldExpected  = field{9, "field 9 (requested time)"}
)

// neededFields is how many fields of a job reach the last that is read.
const neededFields = 9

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
	l.numbers = input.Numbers{Faults: &l.Faults, DotIsUsual: true}
	l.scan(r)
	l.numbers.Settle()
	if err := l.Err(); err != nil {
		return nil, err
	}
	return l.workload(), nil
}

// A record is all that is kept of a job until the file is known to be good.
type record struct {
	number                int64
	at, runtime, expected time.Duration
	size, line            int32
}

type log struct {
	input.Faults
	numbers            input.Numbers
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
		line := bytes.TrimSpace(lines.Bytes())
		switch unquoted := bytes.TrimLeft(line, `"`); {
		case len(unquoted) == 0:
		case unquoted[0] == ';' || unquoted[0] == '#':
			l.readComment(unquoted[1:])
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
		l.Add(0, "", lines.Err())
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
		if len(bytes.Trim(word, `+-.0123456789"`)) == 0 {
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
		n, ok := l.numbers.Whole(l.line, string(key), strings.TrimRight(words[0], `,;"`), -1, sim.MaxNodes)
		*into, l.badSize = max(*into, n), l.badSize || !ok
	}
}

// split divides a line at the tabs, semicolons or commas of a spreadsheet, or else
// at white space. Commas come last, since they may also group thousands.
func (l *log) split(line string) {
	if l.splitAt(line, '\t') || l.splitAt(line, ';') {
		return
	}
	l.fields = l.fields[:0]
	for f := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' }) {
		l.fields = append(l.fields, strings.Trim(strings.TrimSuffix(f, ","), `"`))
	}
	if len(l.fields) < neededFields && !l.splitAt(line, ',') {
		l.fields = strings.Fields(line)
	}
}

// splitAt divides a line at a separator, if that gives the fields that are needed.
func (l *log) splitAt(line string, separator rune) bool {
	if strings.Count(line, string(separator)) < neededFields-1 {
		return false
	}
	l.fields = strings.Split(line, string(separator))
	if strings.Contains(line, `"`) {
		row := csv.NewReader(strings.NewReader(line))
		row.Comma, row.LazyQuotes = separator, true
		l.fields, _ = row.Read() // a malformed row has too few fields, which is told
	}
	// Tabs that only align the fields leave some of them empty.
	return len(l.fields) >= neededFields && (separator != '\t' || !slices.Contains(l.fields[:neededFields], ""))
}

func (l *log) readJob(line string) {
	if strings.Trim(line, ", \t\"") == "" {
		return
	}
	l.jobLines++
	if l.split(line); len(l.fields) < neededFields {
		l.Addf(l.line, "", "a job has 18 fields, of which the first %d are needed, and this line has %d", neededFields, len(l.fields))
		return
	}
	r := record{
		line:     int32(l.line),
		number:   l.whole(fieldNumber, math.MaxInt64),
		at:       l.seconds(fieldSubmit),
		runtime:  l.seconds(fieldRuntime),
		size:     int32(l.whole(fieldRequested, berth.MaxTasks)),
		expected: l.seconds(fieldExpected),
	}
	if r.size == -1 {
		r.size = int32(l.whole(fieldAllocated, berth.MaxTasks))
	}
	switch {
	case r.runtime <= 0 || r.size <= 0:
		l.skipped++
	case r.at < 0:
		l.Addf(l.line, fieldSubmit.place, "%s is negative", l.text(fieldSubmit))
	default:
		l.records = append(input.Room(l.records), r)
		l.tasks += int64(r.size)
	}
}

func (l *log) whole(f field, most int64) int64 {
	n, _ := l.numbers.Whole(l.line, f.place, l.text(f), math.MinInt32, most)
	return n
}

func (l *log) seconds(f field) time.Duration {
	d, _ := l.numbers.Seconds(l.line, f.place, l.text(f))
	return d
}

func (l *log) text(f field) string { return strings.TrimSpace(l.fields[f.number-1]) }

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
