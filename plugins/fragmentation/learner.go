package fragmentation

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// stateVersion is that of the stored mixes, which are a JSON list, or nothing if there are none.
const stateVersion = 1

// A learner keeps a mix for each shared resource, and learns it again when it is out of date.
type learner struct {
	// kept is as of the last cycle. inUse is what the next cycle would keep, and so what scores go by.
	kept, inUse lesson
	// asOf is the state of the cluster that inUse is for, and version counts its changes.
	asOf    stamp
	version uint64
	// saved is nil if the kept mixes have changed since they were stored.
	saved []byte
}

// A lesson is the mixes of one moment.
type lesson struct {
	// gauges are by the name of their resource.
	gauges []*gauge
	// until lets most cycles skip the look at the shapes. The mixes are sure
	// to be up to date while its versions stay, and the turnover is below its own.
	until stamp
}

type stamp struct{ tree, nodes, turnover uint64 }

// refresh brings the mixes in use up to date, and returns a number that changes with them. It changes no later plan.
func (l *learner) refresh(s *scheduler.Session) uint64 {
	cluster := s.Cluster()
	if !cluster.Sharing() && len(l.inUse.gauges) == 0 {
		return l.version
	}
	now := stamp{cluster.TreeVersion(), cluster.NodeVersion(), cluster.Turnover()}
	if now == l.asOf && now != (stamp{}) {
		return l.version
	}
	next := l.kept.updated(cluster, now)
	if !slices.Equal(next.gauges, l.inUse.gauges) {
		l.version++
	}
	l.inUse, l.asOf = next, now
	return l.version
}

// keep makes the mixes in use those that later ones are compared with.
func (l *learner) keep(s *scheduler.Session) {
	l.refresh(s)
	if !slices.Equal(l.kept.gauges, l.inUse.gauges) {
		l.saved = nil
		s.StateChanged()
	}
	l.kept = l.inUse
}

func (l lesson) updated(cluster cache.Cluster, now stamp) lesson {
	if l.until.tree == now.tree && l.until.nodes == now.nodes && now.turnover < l.until.turnover {
		return l
	}
	next, least := lesson{until: now}, int64(math.MaxInt32)
	cpu, _ := cluster.Resource(berth.CPU)
	memory, _ := cluster.Resource(berth.Memory)
	for r := range cluster.Resources() {
		if r.Exact() != r {
			g, slack := l.gaugeFor(cluster, resources{r, cpu, memory})
			next.gauges = append(next.gauges, g)
			least = min(least, slack)
		}
	}
	next.until.turnover += uint64(least)
	return next
}

// gaugeFor returns a gauge whose mix is up to date, and how many tasks may come or go while it is.
func (l lesson) gaugeFor(cluster cache.Cluster, rs resources) (*gauge, int64) {
	now := outlineOf(cluster, rs)
	for _, g := range l.gauges {
		slack := g.Outline.slack(&now)
		switch {
		case g.Resource != rs.shared.Name() || slack <= 0:
		case g.resources == rs:
			return g, slack
		default:
			return newGauge(g.mix, rs), slack
		}
	}
	return newGauge(learn(cluster, rs, now), rs), now.slack(&now)
}

func (l *learner) save() []byte {
	if l.saved != nil || len(l.kept.gauges) == 0 {
		return l.saved
	}
	mixes := make([]*mix, len(l.kept.gauges))
	for i, g := range l.kept.gauges {
		mixes[i] = g.mix
	}
	// A mix holds nothing that JSON cannot.
	l.saved, _ = json.Marshal(mixes)
	return l.saved
}

// load leaves the gauges without handles, which they get when they are first used.
func (l *learner) load(_ int, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var mixes []mix
	if err := json.Unmarshal(data, &mixes); err != nil {
		return err
	}
	for i := range mixes {
		m := &mixes[i]
		if err := m.validate(); err != nil {
			return fmt.Errorf("the mix of %q: %w", m.Resource, err)
		}
		l.kept.gauges = append(l.kept.gauges, newGauge(m, resources{}))
	}
	return nil
}

func (m *mix) validate() error {
	if len(m.Classes) > maxClasses {
		return fmt.Errorf("it has more than %d classes", maxClasses)
	}
	if slices.ContainsFunc(m.Classes, func(c class) bool { return c.Selector < 0 || c.Selector >= len(m.Selectors) }) {
		return errors.New("a class has no selector")
	}
	return nil
}
