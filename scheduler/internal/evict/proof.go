package evict

// A proof is the one place that says whether a failed search shows that no plan
// exists (G5). The argument is in docs/eviction.md: the greedy pass is complete unless
// it met one of the doubts below, and the search of sets is complete unless it ran out of steps.
type proof struct {
	doubts doubt
	// steps are those wasted so far, and limit is where the present part of the search must stop.
	steps, limit int
	// ranOut says that some part was cut short.
	ranOut bool
}

// A doubt is a set of reasons why one choice of the greedy pass may have spoiled a later one.
type doubt uint8

const (
	// unlikeTasks compete for nodes, so an early one may take what only a later one could use.
	unlikeTasks doubt = 1 << iota
	// filteredGang is a gang on which a filter has a say: victims for one task may turn it against the next.
	filteredGang
	// sessionFilter has refused, and victims on any node may sway it.
	sessionFilter
	// relatedTasks must be spread, near or apart, or fill domains together.
	relatedTasks
	// setLimit is a set filter's limit, and poolLimit the pool's, which earlier victims may have used up.
	setLimit
	poolLimit
	// spentExtras is a job whose few extras went where they were not needed, while its minimum may not go.
	spentExtras
	// wholeRefused says that each task had room, and admission or a check of the whole still refused.
	wholeRefused
)

// doubt records a reason if it applies.
func (p *proof) doubt(reason doubt, applies bool) {
	if applies {
		p.doubts |= reason
	}
}

// greedyIsComplete reports whether a failure of the greedy pass settles the matter.
func (p *proof) greedyIsComplete() bool { return p.doubts == 0 }

// aside begins a search whose failure a later one will settle, with a quarter of the steps that are left. It returns what ends it.
func (p *proof) aside() (end func()) {
	limit, ranOut := p.limit, p.ranOut
	p.limit = p.steps + (limit-p.steps+3)/4
	return func() { p.limit, p.ranOut = limit, ranOut }
}

// waste counts steps that led nowhere.
func (p *proof) waste(steps int) { p.steps += steps }

// mustStop reports whether the steps are used up. The caller then gives up, so the failure proves nothing.
func (p *proof) mustStop() bool {
	p.ranOut = p.ranOut || p.steps >= p.limit
	return p.steps >= p.limit
}
