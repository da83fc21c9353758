package scheduler_test

import (
	"encoding/json"
	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"os"
	"testing"
	"time"
)

func TestGen(t *testing.T) {
	h := newHost(t, keeper(new("three licences")))
	h.SetNode(berth.Node{Name: "n", Allocatable: gpus(8), Devices: []string{"gpu"}})
	ring := job("ring", 5, 2, 1)
	ring.RestartTogether = true
	ring.Grace = time.Minute
	sh := job("shared", 5, 1, 0)
	sh.Groups[0].Share = gpus(250)
	v := job("victim", 0, 2, 2)
	v.Grace = time.Hour
	f := job("failed", 5, 2, 0)
	f.MaxRetries = new(0)
	named := berth.Job{Name: "named", Quota: "team", MinAvailable: 1, NonPreemptible: true, Groups: []berth.Group{{Name: "workers", Request: gpus(1)}}}
	h.submit(ring, sh, v, f, named, job("paused", 5, 1, 0), job("large", 5, 257, 0))
	h.SetTask(berth.Task{Job: "named", Group: "workers", ID: "x", Finished: true})
	h.RemoveTask("named", "x")
	h.SetTask(berth.Task{Job: "named", Group: "workers", ID: "y", Node: "n"})
	b := map[string]scheduler.Bind{}
	for _, x := range h.start().Binds {
		b[x.Task] = x
	}
	h.after(time.Minute)
	r := b["failed-0"].Report(scheduler.Exited)
	r.Message = "out of memory"
	h.report(r)
	p := job("paused", 5, 1, 0)
	p.Suspended = true
	h.submit(p, job("unlucky", 5, 1, 0))
	pl := h.cycle()
	h.report(pl.Binds[0].Report(scheduler.BindFailed), pl.Evictions[0].Report(scheduler.EvictionFailed), b["ring-0"].Report(scheduler.Exited))
	h.cycle()
	h.submit(job("urgent", 1, 1, 4))
	h.cycle()
	d, _ := json.MarshalIndent(h.stored, "", " ")
	os.WriteFile("/tmp/store_v2.json", d, 0o644)
}
