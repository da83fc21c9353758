package scenario_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

func Example() {
	s, err := scenario.Read("pair.yaml", strings.NewReader(`
nodes: [{name: n1, resources: {gpu: 1}}]
jobs: [{name: train, copies: 2, resources: {gpu: 1}, runtime: 1m}]
expect: {binds: {train: {0: 2}}}
`))
	if err != nil {
		log.Fatal(err)
	}
	check := s.NewCheck()
	result, err := sim.Run(context.Background(), s.Workload, nil, sim.OnDecision(check.Record))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(check.Mismatches(result))
	// Output: [binds of train: expected {0: 2}, got {0: 1, 60: 1}]
}
