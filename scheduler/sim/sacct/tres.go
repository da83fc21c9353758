package sacct

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// tres is a job's trackable resources, as Slurm calls them, over all its nodes.
type tres struct{ nodes, cpus, bytes, gpus int64 }

// maxAmount bounds an entry, so that a float64 holds it exactly and its millicores fit.
const maxAmount = 1 << 52

func (l *reader) tres() tres {
	column := l.either("AllocTRES", "ReqTRES")
	if l.Reaches(column) && l.Optional(column) == "" && l.Has("ReqTRES") {
		column = "ReqTRES"
	}
	t, err := parseTRES(l.Cell(column))
	l.Check(column, err)
	// Some releases round a large NNodes, as in "1.50K". The list has it exactly.
	if rounded := strings.HasSuffix(l.Cell("NNodes"), "K"); !rounded || t.nodes < 1 || t.nodes > berth.MaxTasks {
		t.nodes, _ = l.Whole("NNodes", 1, berth.MaxTasks)
	}
	return t
}

// parseTRES reads a list such as "cpu=32,gres/gpu=4,gres/gpu:a100=4,mem=256G,node=1".
func parseTRES(list string) (t tres, err error) {
	if list == "" {
		return t, errors.New("the job has run, and its resources are missing")
	}
	var typedGPUs int64
	for entry := range strings.SplitSeq(list, ",") {
		name, text, ok := strings.Cut(entry, "=")
		if !ok {
			return t, fmt.Errorf("%s is not an entry such as cpu=32", input.Quote(entry))
		}
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "node":
			t.nodes, err = parseAmount(text, 1)
		case name == "cpu":
			t.cpus, err = parseAmount(text, 1)
		case name == "mem":
			t.bytes, err = parseAmount(text, 1<<20)
		case name == "gres/gpu":
			t.gpus, err = parseAmount(text, 1)
		case strings.HasPrefix(name, "gres/gpu:"):
			var n int64
			n, err = parseAmount(text, 1)
			typedGPUs = min(typedGPUs+n, maxAmount)
		}
		if err != nil {
			return t, fmt.Errorf("%s: %w", name, err)
		}
	}
	// Typed entries repeat the plain one, but a site may track only them.
	t.gpus = cmp.Or(t.gpus, typedGPUs)
	return t, nil
}

var amount = regexp.MustCompile(`^(\d{1,20}(?:\.\d{1,20})?)([KMGTP]?)$`)

// parseAmount reads a number with a binary suffix, or else of the given unit.
func parseAmount(text string, unit float64) (int64, error) {
	parts := amount.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts == nil {
		return 0, fmt.Errorf("%s is not an amount such as 4 or 62.50G", input.Quote(text))
	}
	if suffix := parts[2]; suffix != "" {
		unit = math.Pow(1024, float64(1+strings.Index("KMGTP", suffix)))
	}
	n, err := strconv.ParseFloat(parts[1], 64)
	if n *= unit; err != nil || n > maxAmount {
		return 0, fmt.Errorf("%s is too large", input.Quote(text))
	}
	return int64(math.Ceil(n)), nil
}
