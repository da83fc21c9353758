package schedtest

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// A Suite says what to test. The zero value tests the core without plugins.
type Suite struct {
	// Options returns the scheduler's options. It is called for each of many
	// schedulers, and must make new plugins every time. A work limit is ignored.
	Options func() []scheduler.Option
	// Config, unless empty, is the configuration file that Options stands for.
	// It goes into the printed history, so that examples/replay can run that.
	Config string
	// Histories defaults to those of the zero [Generators].
	Histories *rapid.Generator[script.Script]
	// Invariants are held after every cycle, besides the kit's own rules.
	Invariants []Invariant
	// Runs is the number of histories. Zero means 2,000. Up to half are sequels: a
	// history that reached a plugin's refusal goes on with steps from the others.
	Runs int
	// Seed chooses which histories those are.
	Seed int
}

// An Invariant is a rule of your own.
type Invariant struct {
	// Rule names it in a failure.
	Rule Rule
	// Check says what is wrong with a cycle, or returns nil. What it keeps from one call to the next, it must drop when [Cycle.First] is set.
	Check func(*Cycle) error
}

// Check plays the suite's histories, and fails the test at the first that breaks
// a rule. It returns what they reached, so that the test can insist on that.
func Check(t testing.TB, suite Suite) Coverage {
	t.Helper()
	coverage, err := suite.Run()
	if err != nil {
		t.Fatal(err)
	}
	return coverage
}

// Run is [Check] without a test. The error for a broken rule is a [*Failure], with a shrunk history.
func (s Suite) Run() (Coverage, error) {
	var coverage Coverage
	runs, badRuns := setting("BERTH_HISTORIES", s.Runs)
	shift, badSeed := setting("BERTH_SEED", 0)
	config, badConfig := s.config()
	if err := errors.Join(badRuns, badSeed, badConfig); err != nil {
		return coverage, err
	}
	if runs <= 0 {
		runs = defaultRuns
	}
	if s.Histories == nil {
		s.Histories = Generators{}.Histories()
	}
	seed := (s.Seed + shift) * seedStride
	steering := newSteering(seed)
	for i := range runs {
		history, isSequel := script.Script{}, false
		if i%2 == 1 {
			history, isSequel = steering.sequel()
		}
		if !isSequel {
			history = s.Histories.Example(seed + i)
		}
		if history.Config == nil {
			history.Config = config
		}
		l := s.lockstep()
		l.coverage = &coverage
		coverage.Histories++
		if f := l.play(history); f != nil {
			return coverage, s.diagnose(f)
		}
		if !isSequel {
			steering.learn(history, l.sightings)
		}
	}
	return coverage, nil
}

const (
	defaultRuns = 2000
	// seedStride keeps the histories of different seeds apart.
	seedStride = 1<<24 + 43
)

// Play checks one history, such as one that a failure printed, and does not
// shrink it. It takes the options from the suite, not from the history.
func (s Suite) Play(history script.Script) error {
	if f := s.play(history); f != nil {
		return s.blame(f)
	}
	return nil
}

func (s *Suite) play(history script.Script) *Failure {
	return s.lockstep().play(history)
}

func (s *Suite) lockstep() *lockstep { return &lockstep{suite: *s, coverage: &Coverage{}} }

func (s *Suite) options() []scheduler.Option {
	if s.Options == nil {
		return nil
	}
	return s.Options()
}

func (s *Suite) config() (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(s.Config), &document); err != nil {
		return nil, fmt.Errorf("the suite's configuration: %w", err)
	}
	var root *yaml.Node
	if len(document.Content) > 0 {
		root = document.Content[0]
	}
	return root, nil
}

func (s *Suite) checkInvariants(c *Cycle) *Failure {
	for _, invariant := range s.Invariants {
		if err := invariant.Check(c); err != nil {
			f := broke(invariant.Rule, "%v", err)
			f.invariant = true
			return f
		}
	}
	return nil
}

func setting(variable string, otherwise int) (int, error) {
	text := os.Getenv(variable)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", variable, err)
	}
	return n, nil
}
