package schedtest

import (
	"fmt"
	"strings"

	"github.com/berth/berth/scheduler/sim/script"
)

// diagnose shrinks a failure, and finds the promise behind it if there is one.
func (s *Suite) diagnose(f *Failure) *Failure {
	if wavers := s.wavers(f.Script); wavers != nil {
		return shrink(wavers, s.wavers)
	}
	return s.blame(shrink(f, func(history script.Script) *Failure {
		// A missing deadline looks like any other lost wake-up until the calls around it are gone.
		if again := s.play(history); again != nil && (again.Rule == f.Rule || f.Rule == G8 && again.Rule == Deadline) {
			return again
		}
		return nil
	}))
}

// wavers plays a history several times on one scheduler, and returns a failure if the runs differ.
func (s *Suite) wavers(history script.Script) *Failure {
	const runs = 8
	lines := s.transcript(history)
	for range runs - 1 {
		step := 0
		for i, line := range s.transcript(history) {
			if i < len(lines) && line != lines[i] {
				f := broke(Determinism, "one run has %q where another has %q", strings.TrimSpace(lines[i]), strings.TrimSpace(line))
				f.Step, f.Script = step, history
				return f
			}
			if strings.HasPrefix(line, fmt.Sprintf("%d. ", step+1)) {
				step++
			}
		}
	}
	return nil
}

func (s *Suite) transcript(history script.Script) (lines []string) {
	var text strings.Builder
	// A run that fails or panics counts for as far as it got.
	defer func() {
		_ = recover()
		lines = strings.Split(text.String(), "\n")
	}()
	_ = history.Replay(&text, s.options)
	return nil
}
