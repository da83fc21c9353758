package scenario_test

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	var text strings.Builder
	text.WriteString("jobs:\n")
	for i := range 20_000 {
		fmt.Fprintf(&text, "- {name: j%d, at: %[1]d, runtime: 600, tasks: 2, resources: {gpu: 8}, nodeSelector: {team: a}}\n", i)
	}
	for b.Loop() {
		if _, err := read(text.String()); err != nil {
			b.Fatal(err)
		}
	}
}
