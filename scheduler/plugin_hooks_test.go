package scheduler_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

func TestAFailingHookCostsOneJobABackoffAndAWarning(t *testing.T) {
	// Only the bad job requests three, or has an annotation.
	type fail = func(when bool)
	three := func(r *scheduler.Registry) func(cache.Shape) bool {
		gpu := r.Resource("gpu")
		return func(s cache.Shape) bool { return s.Request(gpu) == 3 }
	}
	for name, register := range map[string]func(*scheduler.Registry, fail){
		"parse": func(r *scheduler.Registry, fail fail) {
			scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (int, string) {
				_, bad := m.JobAnnotation("bad")
				fail(bad)
				return 0, ""
			})
		},
		"cached filter": func(r *scheduler.Registry, fail fail) {
			bad := three(r)
			r.AddCachedNodeFilterFn(func(s cache.Shape) func(cache.NodeState) scheduler.Verdict {
				return func(n cache.NodeState) scheduler.Verdict { fail(bad(s) && n.Tasks() > 0); return scheduler.Allow }
			})
		},
		"cached scorer": func(r *scheduler.Registry, fail fail) {
			bad := three(r)
			r.AddCachedNodeOrderFn(func(s cache.Shape) func(cache.NodeState) float64 { fail(bad(s)); return nil })
		},
		"filter in a what-if": func(r *scheduler.Registry, fail fail) {
			r.AddNodeFilterFn(func(s *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
				s.WhatIf(func(t *scheduler.Trial) { t.Place(c.Task, c.Node); fail(c.Task.ID() == "bad-1") })
				return scheduler.Allow
			})
		},
		"placement check": func(r *scheduler.Registry, fail fail) {
			r.AddPlacementCheckFn(func(_ *scheduler.Session, q scheduler.Request, _ []scheduler.Assignment) scheduler.Verdict {
				fail(q.Job().Name() == "bad")
				return scheduler.Allow
			})
		},
		"admission": func(r *scheduler.Registry, fail fail) {
			r.AddAdmissionFn(func(_ *scheduler.Session, q scheduler.Request) scheduler.Verdict {
				fail(q.Job().Name() == "bad")
				return scheduler.Allow
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			broken := true
			h := newHost(t, with(func(r *scheduler.Registry) {
				register(r, func(when bool) {
					if when && broken {
						panic("boom")
					}
				})
			}))
			h.node("n", 8)
			bad := job("bad", 1, 2, 3)
			bad.Annotations = map[string]string{"bad": ""}
			h.submit(bad, job("good", 0, 1, 2))
			plan := h.cycle()
			require.Equal(t, []string{"good-0@n"}, placed(plan))
			require.Equal(t, []scheduler.Warning{{Job: "bad", Plugin: "test", Message: "panic: boom"}}, plan.Warnings)
			require.Equal(t, h.now.Add(time.Second), plan.NextWake)
			broken = false
			require.Equal(t, []string{"bad-0@n", "bad-1@n"}, placed(h.after(time.Second)))
		})
	}
}

func TestAVictimFilterThatFailsEvictsNobody(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddVictimFilterFn(func(*scheduler.Session, scheduler.Victim) scheduler.Verdict {
			return scheduler.Fail(errors.New("down"))
		})
	}))
	h.node("n", 1)
	h.submit(job("low", 0, 1, 1))
	h.cycle()
	h.submit(job("high", 1, 1, 1))
	plan := h.cycle()
	require.Empty(t, plan.Evictions)
	require.Equal(t, `job "high": plugin "test": down`, plan.Warnings[0].String())
}

func TestAScoreMustBeANumber(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddNodeOrderFn(func(*scheduler.Session, scheduler.Candidate) float64 { return math.NaN() })
	}))
	h.node("n", 1)
	h.submit(job("j", 0, 1, 1))
	require.Contains(t, h.cycle().Warnings[0].Message, "the score NaN")
}

func TestScoresThatDifferByRoundingTie(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddNodeOrderFn(func(_ *scheduler.Session, c scheduler.Candidate) float64 {
			return map[string]float64{"a": 0.3, "b": math.Nextafter(0.3, 1)}[c.Node.Name()]
		})
	}))
	h.node("b", 1)
	h.node("a", 1)
	h.submit(job("j", 0, 1, 1))
	require.Equal(t, []string{"j-0@a"}, placed(h.cycle()))
}

func TestNotifyWakesWhatThePluginRefused(t *testing.T) {
	open := false
	h := newHost(t, with(func(r *scheduler.Registry) {
		scheduler.AddNotifyFn(r, func(value bool) error { open = value; return nil })
		r.AddPreEnqueueFn(func(*scheduler.Session, cache.Job) scheduler.Verdict {
			if open {
				return scheduler.Allow
			}
			return scheduler.Refuse("closed").WakeOn().ForClass()
		})
	}))
	h.submit(job("a", 0, 1, 1), job("b", 0, 1, 1))
	h.cycle()
	h.node("n", 2)
	h.cycle()
	require.EqualValues(t, 1, h.metric("attempts_total"))
	require.EqualValues(t, 2, h.metric("queued_jobs", "state", "gated"))
	require.ErrorContains(t, scheduler.Notify(h.Scheduler, "test", "yes"), "type string")
	require.NoError(t, scheduler.Notify(h.Scheduler, "test", true))
	require.Len(t, h.cycle().Binds, 2)
}

func TestAHintThatFailsWakes(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddPreEnqueueFn(func(*scheduler.Session, cache.Job) scheduler.Verdict { return scheduler.Refuse("closed") })
		r.AddQueueingHintFn(func(_ *scheduler.Session, _ cache.Job, _ scheduler.Reason, e scheduler.Event) (bool, error) {
			if n, _ := e.Node(); n.Name() == "odd" {
				return false, errors.New("cannot tell")
			}
			return false, nil
		})
	}))
	h.submit(job("j", 0, 1, 1))
	h.cycle()
	h.node("plain", 1)
	require.EqualValues(t, 0, h.metric("queued_jobs", "state", "active"))
	h.node("odd", 1)
	require.EqualValues(t, 1, h.metric("queued_jobs", "state", "active"))
	require.EqualValues(t, 1, h.metric("queueing_hints_total", "result", "sleep"))
	require.EqualValues(t, 1, h.metric("queueing_hints_total", "result", "error"))
}

func TestAVictimOrderDecidesAmongEqualPriorities(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddVictimOrderFn(func(a, b cache.Task) int { return strings.Compare(a.ID(), b.ID()) })
	}))
	for i, name := range []string{"b", "a", "c"} {
		h.node(fmt.Sprint("n", i), 1)
		h.submit(job(name, 0, 1, 1))
		h.after(time.Second)
	}
	h.submit(job("high", 1, 1, 1))
	require.Equal(t, []string{"a-0"}, evicted(h.cycle()))
}

func TestASearchThatRunsOutSaysSo(t *testing.T) {
	h := newHost(t, scheduler.WithSearchBudget(50), with(func(r *scheduler.Registry) {
		r.AddNodeFilterFn(func(_ *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
			if c.Task.ID() == "high-0" {
				return scheduler.Refuse("never")
			}
			return scheduler.Allow
		})
	}))
	h.node("n", 20)
	for i := range 20 {
		h.submit(job(fmt.Sprint("low", i), 0, 1, 1))
	}
	h.cycle()
	h.submit(job("high", 1, 1, 1))
	require.Empty(t, h.cycle().Evictions)
	require.Contains(t, h.Explain("high").String(), "cannot preempt: the search budget ran out")
	require.EqualValues(t, 1, h.metric("search_budget_exhausted_total"))
}

func TestWithoutSwitchesAHookOff(t *testing.T) {
	picky := hooks(func(r *scheduler.Registry) {
		r.AddNodeFilterFn(func(*scheduler.Session, scheduler.Candidate) scheduler.Verdict { return scheduler.Refuse("no") })
	})
	for binds, p := range []scheduler.Plugin{picky, scheduler.Without(picky, scheduler.NodeFilterHook)} {
		h := newHost(t, scheduler.WithPlugins(p))
		h.node("n", 1)
		h.submit(job("j", 0, 1, 1))
		require.Len(t, h.cycle().Binds, binds)
	}
}

func TestASetFilterSeesEachVictimsOwnAction(t *testing.T) {
	var actions map[string]scheduler.Action
	h := newHost(t, scheduler.WithPlugins(elasticquota.New()), with(func(r *scheduler.Registry) {
		r.AddVictimSetFilterFn(func(_ *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
			if len(set.Tasks) == 2 {
				actions = map[string]scheduler.Action{}
				for _, task := range set.Tasks {
					actions[task.Job().Name()] = set.ActionOf(task)
				}
			}
			return scheduler.Allow
		})
	}))
	in := func(quota string, j berth.Job) berth.Job {
		j.Quota = quota
		return j
	}
	h.node("n1", 4)
	require.NoError(t, h.SetQuota(berth.Quota{Name: "owed", Min: gpus(4)}))
	h.submit(job("borrower", 0, 1, 2), in("owed", job("filler", 0, 1, 2)))
	require.Len(t, h.cycle().Binds, 2)

	h.submit(in("owed", job("urgent", 9, 1, 4)))
	require.ElementsMatch(t, []string{"borrower-0", "filler-0"}, evicted(h.cycle()))
	require.Equal(t, map[string]scheduler.Action{"borrower": scheduler.Reclaim, "filler": scheduler.Preempt}, actions)
}
