package script_test

import (
	"log"
	"os"
	"strings"

	"github.com/berth/berth/scheduler/sim/script"
)

func Example() {
	s, err := script.Read("example.yaml", strings.NewReader(`
steps:
  - setNode: {name: n1, resources: {gpu: 1}}
  - setJob: {name: train, resources: {gpu: 1}}
  - cycle: {silent: true}
  - report: {outcome: bind-failed}
  - cycle: {}
  - wake: true
  - cycle: {}
`))
	if err == nil {
		err = s.Replay(os.Stdout, nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1. {setNode: {name: n1, resources: {gpu: 1}}}
	// 2. {setJob: {name: train, resources: {gpu: 1}}}
	// 3. {cycle: {silent: true}}
	//     0s: bind train/train-0 to n1
	// 4. {report: {outcome: bind-failed}}
	//     report train/train-0 bind-failed
	// 5. {cycle: {}}
	//     0s: next wake-up at 1s
	// 6. {wake: true}
	// 7. {cycle: {}}
	//     1s: bind train/train-0 to n1
	// job "train" is running
}
