package quotafile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// maxFileSize is what a ConfigMap can hold.
const maxFileSize = 1 << 20

type quotaFile struct {
	Quotas *[]*quotaEntry `yaml:"quotas"`
}

type quotaEntry struct {
	Name     string    `yaml:"name"`
	Parent   string    `yaml:"parent"`
	Min      yaml.Node `yaml:"min"`
	Max      yaml.Node `yaml:"max"`
	Weight   yaml.Node `yaml:"weight"`
	Priority int       `yaml:"priority"`
	Lend     *bool     `yaml:"lend"`
}

// parseQuotas reads a quota file, and returns its quotas with every parent
// before its children. In that order they can replace any other tree one at a
// time without forming a cycle on the way.
func parseQuotas(data []byte) ([]berth.Quota, error) {
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file is larger than %d bytes", maxFileSize)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var entries *[]*quotaEntry
	for {
		var file quotaFile
		if err := decoder.Decode(&file); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if entries != nil && file.Quotas != nil {
			return nil, errors.New(`more than one document has "quotas": join the lists`)
		}
		entries = cmp.Or(entries, file.Quotas)
	}
	// An empty file is more often a write in progress than a wish to drop every quota.
	if entries == nil {
		return nil, errors.New(`there is no list of quotas: write "quotas: []" for none`)
	}
	var quotas []berth.Quota
	var faults []error
	for _, entry := range *entries {
		if entry != nil {
			q, err := entry.quota()
			quotas = append(quotas, q)
			faults = append(faults, err)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return parentsFirst(quotas)
}

func (e *quotaEntry) quota() (berth.Quota, error) {
	q := berth.Quota{Name: e.Name, Parent: e.Parent, Priority: e.Priority, NoLend: e.Lend != nil && !*e.Lend}
	var minErr, maxErr, weightErr error
	q.Min, minErr = parseAmounts(&e.Min)
	q.Max, maxErr = parseAmounts(&e.Max)
	if e.Weight.Kind != yaml.ScalarNode || e.Weight.ShortTag() == "!!null" {
		q.Weights, weightErr = parseAmounts(&e.Weight)
	} else if weight, err := strconv.ParseInt(e.Weight.Value, 10, 64); err == nil {
		q.Weight = &weight
	} else {
		weightErr = fmt.Errorf("line %d: weight %.40q is not a whole number", e.Weight.Line, e.Weight.Value)
	}
	if err := errors.Join(minErr, maxErr, weightErr); err != nil {
		return q, fmt.Errorf("quota %q: %w", q.Name, err)
	}
	return q, q.Validate()
}

func parseAmounts(node *yaml.Node) (berth.Resources, error) {
	var texts map[string]string
	if err := node.Decode(&texts); err != nil || texts == nil {
		return nil, err
	}
	amounts := berth.Resources{}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		amount, err := berth.ParseQuantity(name, texts[name])
		// A cap on a name that no pod can request, such as "CPU", would silently cap nothing.
		if !requestable(name) {
			err = errors.New("want cpu, memory, ephemeral-storage, hugepages-<size> or <domain>/<name>")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("line %d: resource %q: %w", node.Line, name, err))
		}
		amounts[name] = amount
	}
	return amounts, errors.Join(faults...)
}

func requestable(name string) bool {
	return name == berth.CPU || name == berth.Memory || name == "ephemeral-storage" ||
		strings.HasPrefix(name, "hugepages-") || len(content.IsPrefixedLabelKey(name)) == 0
}

func parentsFirst(quotas []berth.Quota) ([]berth.Quota, error) {
	// A scratch scheduler finds the faults of the whole, such as a cycle or an
	// overflowing sum, before the real one is changed.
	scratch, err := scheduler.New()
	if err != nil {
		return nil, err
	}
	parents := map[string]string{}
	for _, q := range quotas {
		if _, twice := parents[q.Name]; twice {
			return nil, fmt.Errorf("quota %q is listed twice", q.Name)
		}
		parents[q.Name] = q.Parent
		if err := scratch.SetQuota(q); err != nil {
			return nil, err
		}
	}
	depth := map[string]int{}
	for _, q := range quotas {
		if _, known := parents[q.Parent]; !known && q.Parent != "" {
			return nil, fmt.Errorf("quota %q: its parent %q is not listed", q.Name, q.Parent)
		}
		for above := q.Parent; above != ""; above = parents[above] {
			depth[q.Name]++
		}
	}
	slices.SortStableFunc(quotas, func(a, b berth.Quota) int { return cmp.Compare(depth[a.Name], depth[b.Name]) })
	return quotas, nil
}

// Describe shows how a quota was read, in Berth's units.
func Describe(q berth.Quota) string {
	text := fmt.Sprintf("%s: parent=%q min=%v max=%v lend=%t", q.Name, q.Parent, q.Min, q.Max, !q.NoLend)
	if q.Weight != nil {
		text += fmt.Sprintf(" weight=%d", *q.Weight)
	} else if q.Weights != nil {
		text += fmt.Sprintf(" weight=%v", q.Weights)
	}
	if q.Priority != 0 {
		text += fmt.Sprintf(" priority=%d", q.Priority)
	}
	return strings.ReplaceAll(text, "=map[", "=[")
}
