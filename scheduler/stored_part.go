package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// WithWholeStatuses never splits the status of a large job into parts. It is for a
// host that can store only one status for each job, and so must rewrite all of a
// gang's tasks whenever one changes. See [Status.Parts].
func WithWholeStatuses() Option { return func(o *options) { o.wholeStatuses = true } }

// partName returns the name under which a part is stored. It has the count, so
// that the parts of a new split never overwrite those that the stored status names.
func partName(job string, number, count int) string {
	return fmt.Sprintf("%s%s%d-of-%d", job, berth.PartMark, number, count)
}

// jobOfPart returns the job that a status of that name is about.
func jobOfPart(name string) string {
	job, _, _ := strings.Cut(name, berth.PartMark)
	return job
}

func appendPartNames(names []string, j *store.Job) []string {
	for number := range j.Parts() {
		names = append(names, partName(j.Name, number, j.Parts()))
	}
	return names
}

// Whole returns one status for each job, by name, with the tasks of its parts
// joined. The error lists every status that is damaged, or lacks a part.
func (s Stored) Whole() ([]Status, error) {
	statuses, _, err := s.join()
	for i := range statuses {
		if status := &statuses[i]; status.Parts > 0 {
			status.Parts = 0
			status.Checksum = status.checksum()
		}
	}
	return statuses, err
}

// join returns the jobs' statuses with the tasks of their parts, and the names of
// parts that no status has. A host leaves those if it stops halfway through storing a plan.
func (s Stored) join() (statuses []Status, strays []string, err error) {
	var parts []string
	used := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.Statuses)) {
		status := s.Statuses[name]
		fault := status.validate()
		if fault == nil && status.Job != name {
			fault = &berth.Fault{Place: status.place(), Cause: fmt.Sprintf("it is kept under the name %q", name)}
		}
		if fault == nil && status.Parts > 0 {
			fault = s.addParts(&status, used)
		}
		switch {
		case fault != nil:
			err = multierr.Append(err, fault)
		case status.PartOf != "":
			parts = append(parts, name)
		default:
			statuses = append(statuses, status)
		}
	}
	return statuses, slices.DeleteFunc(parts, func(name string) bool { return used[name] }), err
}

func (s Stored) addParts(status *Status, used map[string]bool) error {
	status.Tasks, status.Ahead = nil, nil
	for number := range status.Parts {
		name := partName(status.Job, number, status.Parts)
		part, ok := s.Statuses[name]
		if !ok {
			return &berth.Fault{Place: status.place(), Cause: fmt.Sprintf("damaged: its part %q is missing", name)}
		}
		if slices.ContainsFunc(part.Tasks, func(t TaskStatus) bool { return store.PartOf(t.ID, status.Parts) != number }) {
			return &berth.Fault{Place: part.place(), Cause: "damaged: it has a task of another part"}
		}
		used[name] = true
		status.Tasks, status.Ahead = append(status.Tasks, part.Tasks...), append(status.Ahead, part.Ahead...)
	}
	slices.SortFunc(status.Tasks, func(a, b TaskStatus) int {
		if a.Group != b.Group {
			return strings.Compare(a.Group, b.Group)
		}
		return store.CompareIDs(a.ID, b.ID)
	})
	return nil
}
