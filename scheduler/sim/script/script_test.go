package script_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

func replay(t *testing.T, s *script.Script) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, s.Replay(&out, nil))
	return out.String()
}

func read(t *testing.T, text string) *script.Script {
	t.Helper()
	s, err := script.Read("test.yaml", strings.NewReader(text), script.Takes[map[string]int]("prices"))
	require.NoError(t, err, text)
	return s
}

func TestWrittenScriptsPlayTheSame(t *testing.T) {
	histories := schedtest.Generators{
		Annotations: map[string]*rapid.Generator[string]{"a: b": rapid.SampledFrom([]string{"", "true", "1", "null", "two\nlines", "{x}"})},
		Steps:       rapid.Just(script.Notify("prices", map[string]int{"gpu": 3})),
	}.Histories()
	play := func(s *script.Script) string {
		var out strings.Builder
		err := s.Replay(&out, nil)
		return fmt.Sprint(&out, err)
	}
	for seed := range 40 {
		history := histories.Example(seed)
		assert.Equal(t, play(&history), play(read(t, history.String())))
	}
}

// fill gives every field below v a value other than zero.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(1500)
	case reflect.Uint8:
		v.SetUint(2)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("k"), item)
	default:
		switch special := v.Addr().Interface().(type) {
		case *time.Time:
			*special = script.Start().Add(time.Hour)
		case *berth.Toleration:
			*special = berth.Toleration{Key: "k", Value: "v", Effect: "e"}
		default:
			for _, field := range v.Fields() {
				fill(field)
			}
		}
	}
}

// TestEveryFieldHasAKey fails when a field is added to a step or an object, and not to its form.
func TestEveryFieldHasAKey(t *testing.T) {
	for field := range reflect.TypeFor[script.Step]().Fields() {
		if field.Name == "Notify" {
			continue
		}
		var step script.Step
		fill(reflect.ValueOf(&step).Elem().FieldByIndex(field.Index))
		assert.Equal(t, []script.Step{step}, read(t, "steps: ["+step.String()+"]").Steps)
	}
}

func TestBindsFailUntilTheyAreSwitchedOn(t *testing.T) {
	failing := pair + "  - failBinds: {node: n}\n  - restart: true\n  - drain: {for: 2s}\n"
	out := replay(t, read(t, failing))
	assert.Contains(t, out, "1s: bind a/a-0")
	assert.NotContains(t, out, `job "a" is running`)
	assert.Contains(t, replay(t, read(t, failing+"  - failBinds: {node: n, off: true}\n  - drain: {}")), `job "a" is running`)
}

func TestHeadOfTheFileIsKept(t *testing.T) {
	s := read(t, "\ufeffabout: a case\r\nconfig:\r\n  # a comment\r\n  actions: allocate\r\nsteps:\r\n  -\r\n  - advance: -90\r\n")
	again := read(t, s.String())
	assert.Equal(t, "a case", again.About)
	assert.Equal(t, "allocate", again.Config.Content[1].Value)
	require.Len(t, again.Steps, 1)
	assert.Equal(t, "{advance: -1m30s}", again.Steps[0].String())
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string][]string{
		"steps:\n- setNode: {name: n, resource: {}}\n- advance: soon": {"line 2", "resource", "line 3", "soon"},
		"steps:\n- setNode: {resources: {cpu: x, gpu: -1}}":           {"line 2", `"x"`, `"-1"`},
		"steps:\n- report: {outcome: gone}":                           {"line 2", "gone", "exited"},
		"steps:\n- report: {}\n- {}":                                  {"step 1", "needs an outcome", "step 2", "this has 0"},
		"steps:\n- {wake: true, restart: true}":                       {"step 1", "this has 2"},
		"steps:\n- notify: {plugin: other, value: 1}":                 {"step 1", "script.Takes"},
		"steps:\n- setJob: {tasks: 2, groups: [{}]}":                  {"step 1", "in each group"},
		"nodes: []\nsteps: []":                                        {"line 1", "nodes"},
		"steps:" + strings.Repeat("\n- wake: true", 5001):             {"limit is 5000"},
		"steps: 3": {"line 1"},
		"steps: [" + strings.Repeat("1,", 500_000) + "]": {"of the marks"},
		`{"steps": [{"advance": "a\/b"}]}`:               {`"a/b"`},
	} {
		_, err := script.Read("test.yaml", strings.NewReader(text))
		require.ErrorIs(t, err, berth.ErrInvalid, text)
		for _, part := range append(want, "test.yaml") {
			require.ErrorContains(t, err, part, text)
		}
	}
	for _, text := range []string{"", "jobs: []", "[", "- a list"} {
		_, err := script.Read("test.yaml", strings.NewReader(text))
		require.ErrorIs(t, err, script.ErrNoSteps, text)
	}
}

const pair = `
steps:
  - setNode: {name: n, resources: {gpu: 2}}
  - setJob: {name: a, tasks: 2, resources: {gpu: 1}}
`

func TestCrashRepeatsWhatWasNotCarriedOut(t *testing.T) {
	for after, binds := range map[string]int{"0": 4, "1": 3, "2": 2} {
		out := replay(t, read(t, pair+"  - cycle: {crashAfter: "+after+"}\n  - cycle: {}"))
		assert.Equal(t, binds, strings.Count(out, ": bind a/"), out)
	}
}

func TestLateReportWaitsToBeResent(t *testing.T) {
	late := pair + "  - cycle: {}\n  - report: {outcome: finished, all: true, late: true}\n"
	assert.Contains(t, replay(t, read(t, late+"  - resend: 1")), `job "a" is running`)
	assert.Contains(t, replay(t, read(t, late+"  - resend: 1\n  - resend: 2\n  - restart: true")), `job "a" is done`)
}

func TestRefusedCallIsToldAndPassedOver(t *testing.T) {
	out := replay(t, read(t, pair+"  - setQuota: {name: q, parent: q}\n  - cycle: {}"))
	assert.Contains(t, out, "its own ancestor")
	assert.Contains(t, out, `job "a" is running`)
}

// seesaw is a scheduler that binds and evicts one task for ever.
type seesaw struct {
	script.Target
	token   scheduler.Attempt
	settled bool
}

func (*seesaw) Start(scheduler.Stored) error  { return nil }
func (*seesaw) Report(scheduler.Report) error { return nil }

func (s *seesaw) Schedule(time.Time) (plan scheduler.Plan, _ error) {
	if s.settled = !s.settled; s.settled {
		s.token += 2
		plan.Binds = []scheduler.Bind{{Job: "a", Task: "a-0", Attempt: s.token}}
		plan.Evictions = []scheduler.Eviction{{Job: "a", Task: "a-0", Attempt: s.token + 1}}
	}
	return plan, nil
}

func TestDrainGivesUpOnEndlessEvictions(t *testing.T) {
	host, err := script.NewHost(&seesaw{})
	require.NoError(t, err)
	require.ErrorIs(t, host.Play(script.Step{Drain: &script.Drain{}}), script.ErrRestless)
}
