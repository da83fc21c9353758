package tally

// A Meter counts the work of one cycle, in steps. A step is about the cost of
// placing one task, looking at one node for victims, or asking about one set of them.
type Meter struct{ steps int }

// Spend adds steps.
func (m *Meter) Spend(steps int) { m.steps += steps }

// Steps returns the work since the last reset.
func (m *Meter) Steps() int { return m.steps }

// Reset starts again from zero.
func (m *Meter) Reset() { m.steps = 0 }
