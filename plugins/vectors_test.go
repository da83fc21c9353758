package plugins_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/plugins/sra"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// A vector is a case of any of the files. YAML reads their JSON, and gives numbers as text.
type vector struct {
	Request, Used, Allocatable, Idle map[string]string

	Weight    float64
	Resources map[string]struct {
		Type   resourcefit.Strategy
		Weight float64
	}
	ResourceWeight     map[string]float64 `yaml:"resourceWeight"`
	ResourceProportion map[string]int64   `yaml:"resourceProportion"`

	Score  float64
	Passes bool
}

func vectors(t *testing.T, name string) []vector {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", "vectors", name+".json"))
	require.NoError(t, err)
	var file struct{ Cases []vector }
	require.NoError(t, yaml.Unmarshal(data, &file))
	require.NotEmpty(t, file.Cases)
	return file.Cases
}

// stage has the node "n" and the waiting job "j".
func (v vector) stage(t *testing.T, p scheduler.Plugin, allocatable map[string]string) *schedtest.Stage {
	t.Helper()
	amounts := func(texts map[string]string) berth.Resources {
		r := berth.Resources{}
		for name, text := range texts {
			amount, err := berth.ParseQuantity(name, text)
			require.NoError(t, err)
			r[name] = amount
		}
		return r
	}
	return schedtest.NewStage(t, p,
		script.Step{SetNode: &berth.Node{Name: "n", Allocatable: amounts(allocatable)}},
		script.Step{SetTask: &berth.Task{ID: "used", Node: "n", Request: amounts(v.Used)}},
		script.Step{SetJob: &berth.Job{Name: "j", Groups: []berth.Group{{Count: 1, Request: amounts(v.Request)}}}},
	)
}

func TestResourceFitVectors(t *testing.T) {
	for i, v := range vectors(t, "resource-fit") {
		opts := []resourcefit.Option{resourcefit.WithWeight(v.Weight)}
		for name, s := range v.Resources {
			opts = append(opts, resourcefit.WithResource(name, s.Type, s.Weight))
		}
		assert.InDelta(t, v.Score, v.stage(t, resourcefit.New(opts...), v.Allocatable).Score("j", "n"), 0.001, "case %d", i)
	}
}

func TestSRAVectors(t *testing.T) {
	for i, v := range vectors(t, "sra") {
		opts := []sra.Option{sra.WithWeight(v.Weight)}
		for name, weight := range v.ResourceWeight {
			opts = append(opts, sra.WithResource(name, weight))
		}
		assert.InDelta(t, v.Score, v.stage(t, sra.New(opts...), v.Allocatable).Score("j", "n"), 0.001, "case %d", i)
	}
}

func TestProportionalVectors(t *testing.T) {
	for i, v := range vectors(t, "proportional") {
		var opts []proportional.Option
		for key, cores := range v.ResourceProportion {
			if name, ok := strings.CutSuffix(key, ".cpu"); ok {
				opts = append(opts, proportional.WithReserve(name, cores*1e3, v.ResourceProportion[name+".memory"]*1e9))
			}
		}
		refusal := v.stage(t, proportional.New(opts...), v.Idle).FilterNode("j", "n")
		assert.Equal(t, v.Passes, refusal.Code == "", "case %d", i)
	}
}
