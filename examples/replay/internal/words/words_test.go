package words_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

func TestNumbersAndTimes(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0s", 1e-7: "<0.01s", 0.0667: "0.07s", 8.081: "8.08s", 59.99: "1m", 90: "1m 30s", 6834.6: "1h 54m", 86400 * 1234.5: "1,234d 12h"} {
		assert.Equal(t, want, words.Span(seconds))
	}
	for seconds, want := range map[time.Duration]string{5: "5s", 6539: "1h 48m", 86400*3 + 119: "3d 0h 1m"} {
		assert.Equal(t, want, words.Moment(seconds*time.Second))
	}
	for f, want := range map[float64]string{0: "0", 100: "100", 1000.5: "1,000.5", 0.0254: "0.025"} {
		assert.Equal(t, want, words.Decimal(f))
	}
	assert.Equal(t, "1,002,030", words.Count(1002030))
	assert.Equal(t, "a\ufffd[2J\ufffd", words.Printable("a\x1b[2J\t"))
}

func TestRequests(t *testing.T) {
	job := &sim.Job{Job: berth.Job{Topology: &berth.Topology{Required: "block", Preferred: "rack"}, Groups: []berth.Group{
		{Count: 3, Request: berth.Resources{"memory": 3 << 29, "cpu": 1000, "nvidia.com/gpu": 8}},
		{Count: 1, Share: berth.Resources{"gpu": 250}, NodeSelector: map[string][]string{"model": {"A", "B"}}},
	}}}
	assert.Equal(t, "3 × (8 GPUs, 1 CPU, 1.5 GiB) and 0.25 GPUs on model A or B in one block, best in one rack", words.Request(job))
}

func TestReasonsOfDevicesAndTopology(t *testing.T) {
	lack := scheduler.Reason{Code: scheduler.CodeInsufficient, Message: "insufficient gpu: 1.3 GPUs are free, but at most 0.4 on one device", Resource: "gpu", Nodes: 2}
	domain := scheduler.Reason{Code: scheduler.CodeTopology, Message: "rack b2/r7 has room for 12 of 16", Used: 12}
	assert.Equal(t, words.Why{Cause: "No domain has room for the gang", Sentences: []string{
		"Rack b2/r7 has room for 12 of 16.", "The other tasks lack free GPU.", "1.3 GPUs are free, but at most 0.4 on one device.",
	}}, words.Explain(scheduler.Explanation{Reasons: []scheduler.Reason{domain, lack}}, ""))
	domain.Used = 0
	assert.Equal(t, "Too little free GPU", words.Explain(scheduler.Explanation{Reasons: []scheduler.Reason{domain, lack}}, "").Cause)
}

func TestReasons(t *testing.T) {
	lack := scheduler.Reason{Code: scheduler.CodeInsufficient, Message: "insufficient cpu", Resource: "cpu", Nodes: 100}
	for want, reasons := range map[string][]scheduler.Reason{
		"No node has room for it: there is too little free CPU on 100 nodes.":            {lack},
		"Only 20 of the 84 tasks that must start together fit, for lack of CPU.":         {lack, {Code: scheduler.CodeGang, Used: 20, Requested: 84}},
		"It cannot evict tune-4 by preempt: it is in its cooldown until 2h 33m.":         {{Code: "cooldown", Plugin: "cooldown", Message: "it is in its cooldown", Action: scheduler.Preempt, Victim: "tune-4", Until: sim.Clock(9195 * time.Second)}},
		"In quota a, it would go over its max (it asks for 2 CPUs, with 3 of 4 in use).": {{Code: "quota-max", Plugin: "elasticquota", Message: "it would go over its max", Quota: "a", Resource: "cpu", Requested: 2000, Used: 3000, Limit: 4000}},
		"On 1 node, no licence.": {{Code: "no-licence", Plugin: "mine", Nodes: 1}},
	} {
		assert.Equal(t, []string{want}, words.Explain(scheduler.Explanation{Reasons: reasons}, "").Sentences)
	}
}

func TestTheNumbersOfALimit(t *testing.T) {
	for want, r := range map[string]scheduler.Reason{
		"Over (it asks for 2 GPUs, and the limit is 0).":      {Requested: 2},
		"Over (it asks for 0.25 GPUs, with 0.8 of 1 in use).": {Thousandths: scheduler.Thousandths{Requested: 250, Used: 800, Limit: 1000}},
	} {
		r.Code, r.Plugin, r.Resource = "over", "mine", "gpu"
		assert.Equal(t, []string{want}, words.Explain(scheduler.Explanation{Reasons: []scheduler.Reason{r}}, "").Sentences)
	}
}
