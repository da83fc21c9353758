package hook

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
)

// A Veto is a refusal with who made it.
type Veto struct {
	Plugin *Plugin
	*Refusal
	// Victim and Action are set where the refusal was of an eviction.
	Victim *store.Task
	Action string
	// Admission says that it was a refusal of admission, and Displacing that it came up only once others were to give way.
	Admission, Displacing bool
}

// A Log is the refusals that one attempt met. The zero value is empty.
type Log struct {
	// Vetoes has one refusal for each plugin, code, quota and resource: the one that ends first.
	Vetoes []Veto
	// Personal says that some refusal was of this job, and not of its class.
	Personal bool
}

// Reset empties the log, keeping its memory.
func (l *Log) Reset() {
	clear(l.Vetoes)
	*l = Log{Vetoes: l.Vetoes[:0]}
}

// Add notes a refusal.
func (l *Log) Add(v Veto) {
	l.Personal = l.Personal || !v.ForClass
	for i := range l.Vetoes {
		old := &l.Vetoes[i]
		if !v.sameKind(old) {
			continue
		}
		if v.endsBefore(old) {
			*old = v
		}
		return
	}
	l.Vetoes = append(l.Vetoes, v)
}

func (v *Veto) sameKind(other *Veto) bool {
	return v.Plugin == other.Plugin && v.Code == other.Code && v.Quota == other.Quota && v.InQuota == other.InQuota &&
		v.Resource == other.Resource && v.Sleeps == other.Sleeps && v.Key == other.Key && v.Admission == other.Admission
}

// endsBefore picks among like refusals without regard to the order in which they were met.
func (v *Veto) endsBefore(other *Veto) bool {
	if !v.Until.Equal(other.Until) {
		return timeline.Earliest(v.Until, other.Until).Equal(v.Until)
	}
	return v.Victim != nil && other.Victim != nil && v.Victim.Token < other.Victim.Token
}
