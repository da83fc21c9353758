package scheduler

import (
	"fmt"

	"github.com/berth/berth/internal/store"
)

// CodeStoreFailing is a job that nothing is done for, because [Scheduler.Run] cannot store a plan.
const CodeStoreFailing = "store-failing"

// explainStoring puts a failing Store first among the reasons of a job that it holds up.
// A job whose minimum needs a bind of the unstored plan is not yet running.
func (l *loop) explainStoring(e *Explanation, j *store.Job) {
	if l.storeFailure == nil || len(e.Reasons) == 0 && !l.heldUp[j.Name] {
		return
	}
	started := int(j.In[store.Finished]) + j.Departed
	for t := range j.Tasks() {
		if t.Phase == store.Running && t.Confirmed {
			started++
		}
	}
	if l.heldUp[j.Name] && e.State == Running && started < j.Minimum() {
		e.State = Waiting
	}
	reason := Reason{Code: CodeStoreFailing, Message: fmt.Sprintf("the host cannot store its plan, and so starts nothing: %v", l.storeFailure)}
	e.Reasons = append([]Reason{reason}, e.Reasons...)
}

// storeFailing is the gauge store_failing.
func (l *loop) storeFailing() Metric {
	m := Metric{Name: "store_failing", Gauge: true}
	if l.storeFailure != nil {
		m.Value = 1
	}
	return m
}
